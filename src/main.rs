use std::process::ExitCode;

use clap::Parser;
use zabbix_investigation_mcp::cli::Cli;

#[tokio::main]
async fn main() -> ExitCode {
    Cli::parse().run().await
}
