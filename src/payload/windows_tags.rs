//! The `<powershell>` and `<script>` tags of EC2Launch, which Cloudbase-Init reads too.
//!
//! Neither parses XML. Each searches the whole text for an opening tag and takes what stands before
//! the next closing one (`Invoke-Userdata.ps1` of EC2Launch 1, and `plugins/common/execcmd.py` of
//! cloudbase/cloudbase-init). EC2Launch ignores the case of a tag, and Cloudbase-Init does not.

use std::ops::Range;

use crate::script::ScriptLanguage;

pub struct TaggedScript {
    pub language: ScriptLanguage,
    /// Such as `powershell`.
    pub tag: &'static str,
    pub opening: Range<usize>,
    /// `None` if it is never closed.
    pub closing: Option<Range<usize>>,
}

impl TaggedScript {
    pub fn content(&self) -> Option<Range<usize>> {
        Some(self.opening.end..self.closing.as_ref()?.start)
    }
}

/// In the order written. A tag inside another script, as in a web page that it writes, is text.
pub fn tagged_scripts(text: &str) -> Vec<TaggedScript> {
    const TAGS: [(&str, ScriptLanguage); 2] = [
        ("powershell", ScriptLanguage::PowerShell),
        ("script", ScriptLanguage::Cmd),
    ];
    let lower = text.to_ascii_lowercase();
    let mut scripts = Vec::new();
    let mut at = 0;
    while let Some(distance) = lower[at..].find('<') {
        let start = at + distance;
        at = start + 1;
        let opens = |(tag, _): &(&str, ScriptLanguage)| {
            let after = lower[at..].strip_prefix(*tag);
            after.is_some_and(|after| after.starts_with('>'))
        };
        let Some((tag, language)) = TAGS.into_iter().find(opens) else {
            continue;
        };
        let opening = start..at + tag.len() + 1;
        let closing_tag = format!("</{tag}>");
        let closing = lower[at..].find(&closing_tag);
        let closing = closing.map(|distance| at + distance..at + distance + closing_tag.len());
        at = closing.as_ref().map_or(text.len(), |closing| closing.end);
        scripts.push(TaggedScript {
            language,
            tag,
            opening,
            closing,
        });
    }
    scripts
}
