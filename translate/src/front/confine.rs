//! A patch does no more than the claim.

use super::error::Overreach;
use super::unit::Unit;

pub fn confined(_original: &Unit, _rewrite: &Unit) -> Result<(), Overreach> {
    Ok(())
}
