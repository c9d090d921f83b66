//! A set of files.

use smallvec::{SmallVec, smallvec};

use super::FileId;

/// Every evaluation gives one, and most hold a few files, so those take no allocation. Its order is
/// that of the ids, on which no output may depend.
#[derive(Clone, Debug, Default)]
pub struct FileSet(SmallVec<[FileId; 6]>);

impl FileSet {
    pub fn insert(&mut self, file: FileId) {
        if let Err(position) = self
            .0
            .binary_search_by_key(&file.index(), |own| own.index())
        {
            self.0.insert(position, file);
        }
    }

    pub fn add_all(&mut self, other: &Self) {
        for file in other.iter() {
            self.insert(file);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = FileId> {
        self.0.iter().copied()
    }
}

impl From<FileId> for FileSet {
    fn from(file: FileId) -> Self {
        Self(smallvec![file])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_file_is_held_once() {
        let mut files = FileSet::default();
        for index in [7, 0, 7, 3, 0] {
            files.insert(FileId::at(index));
        }
        files.add_all(&files.clone());
        assert!(files.iter().eq([0, 3, 7].map(FileId::at)));
    }
}
