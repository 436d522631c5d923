//! The link that lets a store's owner in. It goes to standard output, since standard error is the server's log.

use std::io::{self, IsTerminal};
use std::net::SocketAddr;

use tracewheel_engine::Opening;

use crate::log::LogFormat;
use crate::print::{note, write_out};

pub(crate) fn announce(address: SocketAddr, opening: &Opening, log_format: LogFormat) -> io::Result<()> {
    let Some(key) = &opening.key else { return Ok(()) };
    if let Some(cause) = &opening.unsaved {
        note(format!("warning: the store cannot keep the owner's key, so it ends with this server: {cause}"));
    }
    // systemd sets the variable when it keeps the output in its journal.
    let is_logged = log_format == LogFormat::Json || std::env::var_os("JOURNAL_STREAM").is_some() || is_shared_file();
    if io::stdout().is_terminal() || !is_logged {
        // A browser sends what follows the `#` to no server, and puts it in no Referer.
        write_out(format!("Open http://{address}/#key={}\n", key.reveal()))?;
    } else if opening.unsaved.is_some() {
        note("The link with the owner's key is left out of this log. To get it, start the server in a terminal.");
    } else {
        note("The link with the owner's key is left out of this log. `tracewheel tokens owner` prints the key.");
    }
    Ok(())
}

/// Whether standard output is a file that another account can read.
#[cfg(unix)]
fn is_shared_file() -> bool {
    use std::fs::File;
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;
    use std::path::Path;

    // Only on Linux is `/dev/stdout` a link to the file, so the mode is asked of the descriptor.
    let output = io::stdout().as_fd().try_clone_to_owned().and_then(|copy| File::from(copy).metadata());
    let is_closed = |folder: &Path| folder.metadata().is_ok_and(|found| found.mode() & 0o011 == 0);
    output.is_ok_and(|found| found.is_file() && found.mode() & 0o044 != 0)
        && !Path::new("/dev/stdout").canonicalize().is_ok_and(|file| file.ancestors().skip(1).any(is_closed))
}

/// Who can read a file is not known here, so any output but a terminal counts as shared.
#[cfg(not(unix))]
fn is_shared_file() -> bool {
    true
}
