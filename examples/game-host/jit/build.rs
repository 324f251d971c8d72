//! Compiles the script that the loopback example's second process runs ahead of time.

fn main() -> cogc::Result<()> {
    cogc::Build::new().script("../scripts/routes.cog").compile()
}
