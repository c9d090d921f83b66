//! The circumstances in which a block exists.

use crate::eval::Instance;
use crate::source::FileSet;
use crate::value::Assumptions;

#[derive(Clone, Default)]
pub struct ExistsWhen<'w> {
    /// What must hold for the block to exist at all.
    pub assumed: Assumptions,
    /// Conditions that choose between it and others like it. For an instance, they matter only if
    /// its key is read.
    alternatives: Vec<(Assumptions, Option<Instance<'w>>)>,
    /// The files that decide these.
    pub files: FileSet,
}

impl<'w> ExistsWhen<'w> {
    /// The circumstances of a generated block or instance, unless it cannot exist.
    ///
    /// `own` is what it is generated under, and `siblings` the same for all that its block
    /// generates.
    pub fn within<'a>(
        &self,
        own: &Assumptions,
        mut siblings: impl Iterator<Item = &'a Assumptions>,
        instance: Option<&Instance<'w>>,
    ) -> Option<Self> {
        let assumed = self.assumed.merged(own)?;
        let mut inner = self.clone();
        if own.is_empty() || siblings.all(|sibling| sibling == own) {
            inner.assumed = assumed;
        } else {
            inner.alternatives.push((own.clone(), instance.cloned()));
        }
        Some(inner)
    }

    /// The conditions that a finding in this block would have to name.
    pub fn conditions(&self) -> Assumptions {
        let mut conditions = Vec::new();
        for (assumptions, instance) in &self.alternatives {
            if instance.as_ref().is_none_or(Instance::key_was_read) {
                conditions.extend(assumptions.iter().cloned());
            }
        }
        conditions.into_iter().collect()
    }
}
