use std::process::ExitCode;

use clap::Parser;
use zabbix_investigation_mcp::cli::Cli;

fn main() -> std::io::Result<ExitCode> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    give_freed_memory_back();
    let cli = Cli::parse();
    let runtime = tokio::runtime::Runtime::new()?;
    let code = runtime.block_on(cli.run());
    // A read of standard input cannot be interrupted, so it is not waited for.
    runtime.shutdown_background();
    Ok(code)
}

/// Left to itself, glibc keeps a heap for each thread, moves ever larger buffers into them, and
/// puts off joining small free blocks. Under load it then holds half as much again as is in use.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code)]
fn give_freed_memory_back() {
    // SAFETY: mallopt takes only numbers, and no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_MXFAST, 0);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 20);
    }
}
