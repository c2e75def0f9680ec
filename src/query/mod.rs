//! Questions about a scan.
