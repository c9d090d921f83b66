//! Parsed files that outlive a workspace. One is used again only for the very same bytes, so
//! nothing has to say when a file changes.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::index::lock;
use crate::source::{Contents, FileId, SourceFile};

/// By file, and by whether it is read as JSON, which a link's name can decide.
pub struct KeptTrees<T>(Mutex<HashMap<(FileId, bool), KeptTree<T>>>);

struct KeptTree<T> {
    contents: Contents,
    tree: Arc<T>,
}

impl<T> Default for KeptTrees<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> KeptTrees<T> {
    pub fn get_or_parse(
        &self,
        file: &SourceFile,
        is_json: bool,
        parse: impl FnOnce() -> T,
    ) -> Arc<T> {
        let key = (file.id, is_json);
        if let Some(kept) = lock(&self.0).get(&key)
            && kept.contents.bytes() == file.bytes()
        {
            return kept.tree.clone();
        }
        let tree = Arc::new(parse());
        let kept = KeptTree {
            contents: file.contents().clone(),
            tree: tree.clone(),
        };
        lock(&self.0).insert(key, kept);
        tree
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::source::{Boundary, FileNumbering, Overlays, Sources};

    #[test]
    fn a_file_is_parsed_again_only_when_its_bytes_differ() {
        let numbering = Arc::<FileNumbering>::default();
        let kept = KeptTrees::default();
        let mut parsed = Vec::new();
        for files in [
            [("/a", "1"), ("/b", "2")],
            [("/b", "2"), ("/a", "1")],
            [("/b", "3"), ("/a", "1")],
        ] {
            let sources = Sources::new("/".into(), Boundary::default(), Overlays::new())
                .with_numbering(numbering.clone());
            for (path, text) in files {
                let file = sources.register(Path::new(path), Contents::new(text.as_bytes()));
                let span = kept.get_or_parse(file, false, || {
                    parsed.push(text);
                    file.span()
                });
                assert_eq!(sources.text(*span), text);
            }
        }
        assert_eq!(parsed, ["1", "2", "3"]);
    }
}
