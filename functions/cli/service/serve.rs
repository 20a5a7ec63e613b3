//! `xldiff serve`

use std::io::Write;

use anyhow::Result;
use xldiff_local::Server;
use xldiff_ops::AnyCommand;

use super::data::DataArgs;

#[derive(clap::Args)]
#[command(
    after_help = "The other settings are environment variables: see docs/service/service-settings.md."
)]
pub struct Args {
    /// The address to listen on; port 0 takes any free one
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "HOST:PORT")]
    listen: String,
    #[command(flatten)]
    data: DataArgs,
}

#[tokio::main]
pub async fn run(args: Args, commands: Vec<AnyCommand>) -> Result<()> {
    xldiff_service::sandbox::protect_parent();
    let data = args.data.open()?;
    let settings = data.settings()?;
    xldiff_service::start_logging(settings.log_level);
    let is_open = settings.is_open();
    let repo = settings.remote(None)?;
    let server = Server::bind(&args.listen, &data, settings, commands).await?;
    let mut stops = StopSignals::listen()?;

    let address = server.address()?;
    // A script may read the first line and close the pipe.
    let _ = writeln!(
        std::io::stdout(),
        "Listening on http://{address}\nSnapshot Repo: {repo}"
    );
    if is_open && !address.ip().is_loopback() {
        tracing::warn!(
            "anyone who can reach {address} may read and write; set USERS or API_TOKENS"
        );
    }
    let stop = async move {
        stops.next().await;
        // Asked twice, stop at once. The running jobs begin again at the next start.
        tokio::spawn(async move {
            stops.next().await;
            std::process::exit(2);
        });
    };
    server.run(stop).await;
    Ok(())
}

/// Ctrl-C, and where there is one, SIGTERM.
struct StopSignals {
    #[cfg(unix)]
    terminate: tokio::signal::unix::Signal,
}

impl StopSignals {
    fn listen() -> std::io::Result<Self> {
        Ok(Self {
            #[cfg(unix)]
            terminate: tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?,
        })
    }

    async fn next(&mut self) {
        #[cfg(unix)]
        let terminate = self.terminate.recv();
        #[cfg(not(unix))]
        let terminate = std::future::pending::<()>();
        tokio::select! {
            _ = terminate => {}
            _ = tokio::signal::ctrl_c() => {}
        }
    }
}
