//! Text with holes, and one tree with holes over it.
