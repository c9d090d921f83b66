//! What is particular to one platform.

pub mod harvester;
