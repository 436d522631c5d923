//! The literals that the search looks for, and what each may be a sign of.

use super::Pattern;

/// What to do where a literal occurs.
pub(super) enum Rule {
    /// The literal may be part of a secret's name.
    Name,
    /// The pattern starts at the literal, and the group that matches is a secret.
    Part(Pattern),
    /// The pattern ends at the literal, and its group is a secret.
    Before(Pattern),
    /// The value after the pattern, which starts at the literal, is a secret.
    Lead(Pattern),
    /// As `Lead`, if `program` ends at the literal.
    Flag { program: Pattern, lead: Pattern },
    /// Lines of a key follow the pattern.
    PrivateKey(Pattern),
    /// The literal is the kind of a Kubernetes manifest.
    Manifest,
}

const fn part(pattern: &'static str) -> Rule {
    Rule::Part(Pattern::new(pattern))
}

const fn before(pattern: &'static str) -> Rule {
    Rule::Before(Pattern::new(pattern))
}

const fn lead(pattern: &'static str) -> Rule {
    Rule::Lead(Pattern::new(pattern))
}

const fn flag(program: &'static str, lead: &'static str) -> Rule {
    Rule::Flag { program: Pattern::new(program), lead: Pattern::new(lead) }
}

/// A vectorised search takes at most 64 literals, and slows down if one has under three bytes. So a
/// command is found by its flag, which many programs share. No literal may be the start of another.
pub(super) static RULES: [(&[&str], Rule); 29] = [
    (
        &[
            "pass",
            "Pass",
            "PASS",
            "pwd",
            "Pwd",
            "PWD",
            "_pw",
            "_PW",
            "ecret",
            "ECRET",
            "oken",
            "OKEN",
            "key",
            "Key",
            "KEY",
            "auth",
            "Auth",
            "AUTH",
            "redential",
            "REDENTIAL",
            "creds",
            "CREDS",
            "ookie",
            "OOKIE",
            "sig=",
            "ignature=",
            "_PAT",
            "otp",
            "Otp",
            "OTP",
            "mfa",
            "MFA",
        ],
        Rule::Name,
    ),
    // A URL's password, which may hold `@` or, if it is no port, `/`.
    (&["://"], part(r#"^://[\w.%+@$-]*:(?:([^\s/\\"'`<>]+)|(\d*[^\d\s/\\"'`<>@$?#{,)][^\s\\"'`<>@]{1,64}))@[\w\[$]"#)),
    // A token in place of a URL's user, and the webhooks whose address is their password.
    (
        &["://"],
        part(concat!(
            r"^://(?:([[:alnum:]]{24,})(?::x-oauth-basic|:)?@",
            r"|[\w.-]+\.office\.com/webhook\w*/([\w@/-]{40,})",
            r"|[\w.-]+/open-apis/bot/v2/hook/([\w-]{20,})",
            r"|hooks\.zapier\.com/hooks/catch/\d+/(\w+)",
            r"|[\w.:-]+/hooks/([[:alnum:]]{26,}|[[:alnum:]]{17}/[[:alnum:]]{40,})",
            r"|[\w.-]+\.azurewebsites\.net/[\w/-]*\?code=([\w%=-]{30,}))",
        )),
    ),
    (&["slack.com/"], part(r"^slack\.com/(?:services|workflows|triggers)/T?([\w/+-]{20,})")),
    (&["/webhooks/"], part(r"^/webhooks/\d{16,}/([\w-]{20,256})")),
    // Azure's client secrets, whose dots can leave no long word.
    (&["7Q~", "8Q~"], part(r"^\dQ~([\w~.-]{31,40})")),
    // A short token is told from prose by its digits. The name of a standard has some too, and so is in no group.
    (
        &["earer "],
        part(concat!(
            r"^earer (?:(?:RFC|rfc|[EHPR]S)-?\d{3,5}‹quote›",
            r"|([\w.~+/-]{20,}=*)|(\d{6}[\w-]*)|([\w-]{2,18}\d[\w-]{2,18})‹quote›)",
        )),
    ),
    // Go's MySQL driver, Oracle, and Bundler's login for Sidekiq.
    (&["@tcp("], before(r#"\w:([^\s\\"'`:]+)$"#)),
    (&["sqlplus", ":thin:"], part(r#"^(?:sqlplus(?: -\w+){0,4} |:thin:)\w+/([^\s\\"'`@]{1,64})"#)),
    // A line of `.pgpass`, and the pair that Python's HTTP clients take.
    (&[":5432:"], part(r#"^:5432:[\w*.-]+:[\w.@-]+:([^\s\\"'`]{4,128})"#)),
    (
        &["auth"],
        part(
            r#"^auth ?= ?(?:[\w.]{0,24}(?:Basic|Digest)Auth)?\(‹quote›[\w.@-]+‹quote›, *‹quote›([^\s\\"'`]{6,128})‹quote›\)"#,
        ),
    ),
    // The PIN of a smart card or a hardware key. Package managers give the same flag a version.
    (&["-pin"], part(r#"^-pin[ =]‹quote›?(\d{4,8})(?:$|[\s\\"'])"#)),
    (&["SYS__COM"], lead(r"^SYS__COM(?:=|: )")),
    (&["IDENTIFIED "], lead(r"^IDENTIFIED (?:WITH \w+ )?BY (?:PASSWORD )?")),
    (&[" -p"], flag(r"(?:mysql|mariadb|7z)[a-z-]*‹arguments›$", r"^ -p")),
    (
        &[" -p"],
        flag(
            r"(?:sshpass(?: -[a-zA-Z])*|(?:(?:docker|podman|buildah|skopeo|nerdctl|oras|registry|oc|az|cf|acr) login|mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell|twine upload|security unlock-keychain)‹arguments›)$",
            r"^ -p *",
        ),
    ),
    (&[" -P"], flag(r"(?:sqlcmd|bcp|mosquitto_[ps]ub|ipmitool|zip|security import)‹arguments›$", r"^ -P *")),
    (&[" -a"], flag(r"(?:redis|valkey|keydb)-(?:cli|benchmark)‹arguments›$", r"^ -a +")),
    (&[" -w"], flag(r"(?:ldap[a-z]+|security add-[a-z]+-password)‹arguments›$", r"^ -w +")),
    (&[" -k"], flag(r"(?:openssl (?:enc|aes[\w-]*)|nuget push)‹arguments›$", r"^ -k +")),
    (
        &[" -u", " -U", " -a", "-user"],
        flag(
            r"(?:(?:curl|smbclient|lftp|\b(?:https?|xh))‹arguments›)(?: +-(?:-proxy)?)?$",
            r"^(?: -[uUa] *|-user[ =])‹quote›?[\w.@${}+-]*[:%,]",
        ),
    ),
    // A key as the user, with no password.
    (&[" -u"], part(r#"^ -u ‹quote›?(\w{20,}):(?:$|[\s\\"'])"#)),
    (&[" -b"], flag(r"curl‹arguments›$", r"^ -b +‹quote›?[\w.-]+=")),
    (
        &[" -b", "-body", "-value"],
        flag(r"(?:secrets? (?:set|create|put)|ssm put-parameter)‹arguments›(?: +-)?$", r"^(?: -b|-body|-value)[ =]"),
    ),
    (&["htpasswd -"], lead(r"^htpasswd -(?:[a-zA-Z]*(?:nB?b|bB?n)[a-zA-Z]*|[a-zA-Z]*b[a-zA-Z]* [\w./-]+) [\w.@-]+ ")),
    // A password that is piped to the program.
    (
        &["-stdin", "-with-token", "sudo -S", "chpasswd"],
        before(
            r#"(?:echo|printf) (?:-n )?‹quote›?(?:\w+:)?([^\s\\"'`|]+)‹quote›? *\| *(?:sudo |[^|;&\n\\]*(?:-password|login -))?$"#,
        ),
    ),
    (&["rabbitmqctl "], lead(r"^rabbitmqctl (?:add_user|change_password) [\w.@-]+ ")),
    (&["BEGIN "], Rule::PrivateKey(Pattern::new(r"^BEGIN (?:[A-Z0-9]+ ){0,3}PRIVATE KEY(?: BLOCK)?-"))),
    (&["d: Secret"], Rule::Manifest),
];
