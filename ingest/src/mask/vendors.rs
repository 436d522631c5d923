//! What vendors' credentials look like.

use super::Pattern;

/// Prefixes, with spaces between them, and what follows one.
pub(super) struct Vendor {
    pub(super) prefixes: &'static str,
    pub(super) rest: Pattern,
}

const fn vendor(prefixes: &'static str, rest: &'static str) -> Vendor {
    Vendor { prefixes, rest: Pattern::new(rest) }
}

/// Lengths are mostly lower bounds, since vendors lengthen their tokens. The longest prefix decides.
pub(super) static VENDORS: [Vendor; 36] = [
    // Anthropic, OpenAI, OpenRouter, Langfuse, and the many that copy the plain form.
    vendor("sk-", r"^(?:(?:ant|proj|svcacct|admin|or|lf|None)-[\w-]{20,}|[[:alnum:]]{20}[\w-]*)"),
    // Stripe, Clerk, ElevenLabs.
    vendor("sk_ rk_", r"^(?:(?:live|test|prod)_[[:alnum:]]{10,}|[[:alnum:]]{29,})"),
    // Svix, SettleMint, GitHub, Netlify.
    vendor("whsec_ sm_aat_ sm_pat_ sm_sat_ ghp_ gho_ ghu_ ghs_ ghr_ nfp_", r"^[[:alnum:]]{16}\w*"),
    // GitLab.
    vendor(
        "glpat- glrt- gldt- glcbt- glffct- glft- glimt- glagent- gloas- glptt- glsoat- GR1348941 _gitlab_session=",
        r"^[\w-]{20,}(?:\.\w+)*",
    ),
    // AWS.
    vendor("AKIA ASIA ABIA ACCA", r"^[A-Z0-9]{16}\b"),
    vendor("A3T", r"^[A-Z0-9]{17}\b"),
    vendor("ABSK", r"^[[:alnum:]+/]{100,}=*"),
    // Bedrock, 1Password, Grafana, Fly.io, Sentry.
    vendor("bedrock-api-key- ops_eyJ glc_ eyJrIjoi fm1a_ fm1r_ fm2_ sntrys_", r"^[[:alnum:]+/]{28}[\w+/=]*"),
    // Google, Vault, Docker Hub, PyPI, Heroku, OpenShift, Scalingo, Square, Fly.io, Yandex, Figma.
    vendor(
        "AIza ya29. ya29.c. GOCSPX- hvs. hvb. hvr. dckr_pat_ dckr_oat_ pypi-Ag HRKU- sha256~ tk-us- sq0atp- sq0csp- fo1_ AQVN figd_",
        r"^[\w-]{22,}",
    ),
    // Atlassian, Duffel, PlanetScale, Typeform, Defined Networking, Supabase, Tailscale, NVIDIA, Pinecone, LangSmith,
    // CircleCI, Frame.io, GitHub.
    vendor(
        "ATATT3 ATCTT3 duffel_test_ duffel_live_ pscale_tkn_ pscale_oauth_ pscale_pw_ tfp_ dnkey- sb_secret_ tskey- nvapi- pcsk_ lsv2_ CCIPAT_ fio-u- github_pat_",
        r"^[\w=.-]{28,}[\w=]",
    ),
    // Slack.
    vendor("xoxa- xoxb- xoxc- xoxd- xoxe- xoxo- xoxp- xoxr- xoxs- xapp- xoxe.xoxb- xoxe.xoxp-", r"^[\w-]{11,}"),
    // npm, Hugging Face, Groq, xAI, Tracewheel, Perplexity, Replicate, Cerebras, Tavily, Linear, Notion, PostHog.
    vendor(
        "npm_ hf_ api_org_ gsk_ xai- twt_ pplx- r8_ csk- tvly- tvly-dev- lin_api_ lin_oauth_ ntn_ phx_",
        r"^[[:alnum:]]{30,}",
    ),
    // Adobe, Clojars, Infracost, Prefect, ReadMe, Sonar, Doppler, Grafana, Buildkite.
    vendor(
        "p8e- CLOJARS_ ico- pnu_ pnb_ rdme_ squ_ sqp_ sqa_ dp.pt. dp.sa. dp.ct. dp.scim. dp.audit. glsa_ bkua_",
        r"^[[:alnum:]]{32}\w*",
    ),
    vendor("dp.st.", r"^(?:[\w-]{1,35}\.)?[[:alnum:]]{40,}"),
    // DigitalOcean, Shopify, Databricks, Supabase, Pulumi, RubyGems, Sentry, Shippo, 42, Brevo, Mailgun.
    vendor(
        "dop_v1_ doo_v1_ dor_v1_ shpat_ shpca_ shppa_ shpss_ dapi sbp_ pul- rubygems_ sntryu_ shippo_live_ shippo_test_ s-s4t2ud- s-s4t2af- xkeysib- xsmtpsib- key-",
        r"^[[:xdigit:]]{32,}(?:-[[:alnum:]]+)?",
    ),
    // Postman, Cloudflare.
    vendor("PMAK- v1.0-", r"^[[:xdigit:]]{24}-[[:xdigit:]]{34,}"),
    // Sourcegraph.
    vendor("sgp_", r"^(?:[[:alnum:]]{5,16}_)?[[:xdigit:]]{40}"),
    // Twilio.
    vendor("SK", r"^[[:xdigit:]]{32}\b"),
    // Artifactory, EasyPost, age.
    vendor("AKCp cmVmd EZAK EZTK AGE-SECRET-KEY-1", r"^[[:alnum:]]{54,70}\b"),
    // Facebook, Square.
    vendor("EAAM EAAC", r"^[[:alnum:]]{100,}"),
    vendor("EAAA", r"^[\w-]{60}\b"),
    // Alibaba, ClickHouse, Octopus, New Relic, Flutterwave, 1Password.
    vendor("LTAI", r"^[[:alnum:]]{16,20}\b"),
    vendor("4b1d", r"^[[:alnum:]]{38}\b"),
    vendor("API-", r"^[A-Z0-9]{26,32}\b"),
    vendor("NRAK- NRII- NRJS-", r"^[[:alnum:]-]{19,}"),
    vendor("FLWSECK- FLWSECK_TEST- FLWPUBK_TEST-", r"^[[:alnum:]]{12,}(?:-X)?"),
    vendor("A3-", r"^[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}\b"),
    // SendGrid, Dynatrace.
    vendor("SG. dt0c01.", r"^[\w-]{20,}\.[\w-]{20,}"),
    // Airtable, Harness, Authress, Resend, Dropbox.
    vendor("pat", r"^[[:alnum:]]{14}\.[[:xdigit:]]{64}"),
    vendor("pat. sat.", r"^[\w-]{22}\.[[:alnum:]]{24}\.[[:alnum:]]{20,}"),
    vendor("sc_ ext_ scauth_ authress_", r"^[[:alnum:]]{5,30}\.[[:alnum:]]{4,6}\.acc[\w-]{11,33}\.[\w+/=-]{30,}"),
    vendor("re_", r"^[[:alnum:]]{8}_[[:alnum:]]{24}\b"),
    vendor("sl. sl.u.", r"^[\w-]{130,}"),
    // Vault's old form.
    vendor("s.", r"^[[:alnum:]]{24}\b"),
    // JSON Web Tokens, and the same in base64 once more.
    vendor("eyJ eyA", r"^[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]+)*"),
    vendor("ZXlK", r"^[\w+/-]{40,}=*"),
];

/// Credentials whose mark is not at their start: Terraform, MaxMind, Telegram, Facebook, Mailchimp.
pub(super) static UNPREFIXED: Pattern = Pattern::new(concat!(
    r"^(?:[[:alnum:]]{14}\.atlasv1\.[\w=-]{60,}",
    r"|[[:alnum:]]{6}_[[:alnum:]]{29}_mmk",
    r"|(?:bot)?\d{5,16}:A[\w-]{34}\b",
    r"|\d{15,16}[|%][\w-]{27,}",
    r"|[0-9a-f]{32}-us\d\d?\b)",
));
