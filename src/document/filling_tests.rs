//! Checks the verdicts on documents with holes against the same documents with the holes filled.
//!
//! In the forms, `@` is an interpolation and `§` a loop.

use std::rc::Rc;

use super::{Document, Placeholders, Reading, YamlDialect, read_json, read_yaml, toml_error};
use crate::source::{Boundary, Overlays, Sources};
use crate::value::{Cause, Hole, Origin, Step, Text, TextBuilder};

const ROUNDS: usize = 6_000;

/// Text with at most one hole, and what the hole may hold.
type Form = (&'static str, &'static [&'static str]);

struct Language {
    is_invalid: fn(&Rc<Document>) -> bool,
    /// The first and the last text of a document.
    frames: &'static [(&'static str, &'static str)],
    /// Each is valid with each of its fillings, wherever it stands. `N` is its position.
    sound: &'static [Form],
    /// No filling mends these.
    faulty: &'static [Form],
    /// What a slip of the hand puts in a document.
    slips: &'static [&'static str],
}

const WORDS: &[&str] = &["web", "two words", "1"];

const YAML: Language = Language {
    is_invalid: |document| {
        matches!(
            read_yaml(document, YamlDialect::PyYaml),
            Reading::Invalid(_)
        )
    },
    frames: &[
        ("#cloud-config\nruncmd:\n  - first\n", ""),
        ("a: 1\nruncmd:\n", "  - last\nz: [1]\n"),
    ],
    sound: &[
        ("  - ls\n", &[]),
        ("  # it's a comment\n", &[]),
        ("  - echo @\n", WORDS),
        ("  - @ --flag\n", WORDS),
        ("  - \"echo @\"\n", WORDS),
        ("  - \"a\\@\"\n", &["n", "\\"]),
        ("  - 'one\n    @ two'\n", WORDS),
        ("  - @\n", &["a", "", "a: 1", "[a]"]),
        ("  - @\n    b: 2\n", &["a: 1", "", "|"]),
        ("  - k: @\n      one: two: three\n", &["|", ">-"]),
        ("  - k: @\n    - x\n", &["", "&list"]),
        ("  - k: @ |\n      a: b: c\n", &["", "!!str"]),
        ("  - k:@\n    j: 2\n", &[" 1", "\n      - a"]),
        ("  - k: @    j: 2\n", &["1\n"]),
        ("  - k: |\n      a: b: @\n      \tc\n    j: 2\n", WORDS),
        ("  - k: |\n      @\n        a: b: c\n      d\n", WORDS),
        ("  - k: |\n@\n      a: b: c\n", &["      x", ""]),
        ("  - [a, @]\n", &["b", "b, c"]),
        ("  - [\"a\"@]\n", &["", ", b"]),
        ("  - [\n§\n      \"z\"\n    ]\n", &["", "      a,"]),
        ("  - {a: @, b: 2}\n", WORDS),
        ("  - &@ x\n", &["name"]),
        ("  - k: @\n  - *name\n", &["&name x"]),
        ("@\n", &["", "  - a", "  - a\n  - b", "other:\n  - a"]),
        ("  @\n", &["", "- a", "# note"]),
        ("§  - after\n", &["", "  - a\n"]),
        ("@\n      b: 2\n    c: 3\n", &["  - k:\n      a: 1"]),
        ("@\n        a: b: c\n", &["  - k: |"]),
        ("  - a§\n    j: 2\n", &["\n  - k: 1"]),
        ("keyN: @\nlistN:\n", &["", "x", "\n  a: 1"]),
    ],
    faulty: &[
        ("  - sed \"s/a: 1/a: 2/\" f\n", &[]),
        ("  - sed \"s/a: 1/a: @/\" f\n", WORDS),
        ("  - k: @ said: hi\n", WORDS),
        ("  - x\n\t- @\n", WORDS),
        ("  - a:\t@\n", WORDS),
        ("  - x @\n - y\n", WORDS),
        ("  - x\n - @\n", WORDS),
        ("  - k: web-@\n      j: 2\n", WORDS),
        ("  - k: @\n   j: 2\n", WORDS),
        ("  - \"@\" --flag\n", WORDS),
        ("  - [ -f @ ] && ls\n", WORDS),
        ("  - \"\\d @\"\n", WORDS),
        ("  - *.log\n", &[]),
        ("  - k: |\n      a\necho @\n", WORDS),
        ("hostname:web\nlist:\n", &[]),
        ("  - x\n---\nlist:\n", &[]),
    ],
    slips: &[
        "", " ", "  ", "\t", "\n", ":", ": ", "- ", "\"", "'", "[", "]", "|", "#",
    ],
};

const JSON: Language = Language {
    is_invalid: |document| matches!(read_json(document), Reading::Invalid(_)),
    frames: &[("{\n", "\"z\": 0\n}\n"), ("[{\"a\": {", "\"z\": 0}}]")],
    sound: &[
        ("\"a\": true,\n", &[]),
        ("\"a\": \"x@\",\n", WORDS),
        ("\"@\": 1, ", WORDS),
        ("\"a\": \"\\@\",\n", &["n"]),
        ("\"a\": @,\n", &["1", "{\"b\": []}"]),
        ("\"a\": -@.5,\n", &["1"]),
        ("\"a\": @\n", &["1,"]),
        ("@: 1,\n", &["\"k\""]),
        ("§\n", &["", "\"k\": 1,"]),
        ("\"a\": 1§,\n", &["", ", \"k\": 2"]),
        ("\"a\": [§],\n", &["", "1, 2"]),
        ("\"a\": [\"x\"@ \"y\"],\n", &[","]),
        ("\"a\": {@},\n", &["", "\"k\": 1"]),
        ("\"a\": [1,\n@\n],\n", &["2"]),
    ],
    faulty: &[
        ("\"a\": \"@\"\n\"b\": 2,\n", WORDS),
        ("\"a\": [@, 1,],\n", &["1"]),
        ("\"a\": web-@,\n", WORDS),
        ("'a': @,\n", &["1"]),
        ("\"a\" \"@\",\n", WORDS),
        ("\"a\": \"@\\d\",\n", WORDS),
        ("\"a\": True,\n", &[]),
        ("// note\n", &[]),
    ],
    slips: &["", " ", "\n", ",", ":", "x", "1"],
};

const TOML: Language = Language {
    is_invalid: |document| toml_error(document).is_some(),
    frames: &[("[settings.a]\n", ""), ("", "z = 1")],
    sound: &[
        ("kN = true # it's\n", &[]),
        ("[tN]\n", &[]),
        ("kN = \"x@\"\n", WORDS),
        ("kN = \"\\@\"\n", &["n"]),
        ("kN = '''\n@\n'''\n", WORDS),
        ("kN = @\n", &["1", "\"a\"", "[1]"]),
        ("kN = @.5\n", &["1"]),
        ("kN = [@]\n", &["", "1, 2"]),
        ("kN = [\n§\n  \"z\",\n]\n", &["", "\"a\","]),
        ("kN = [\"a\"@]\n", &["", ", 1"]),
        ("kN = { a = @, b = 1 }\n", &["1"]),
        ("kN = { @ }\n", &["", "a = 1"]),
        ("kN.@ = 1\n", &["a", "\"a b\""]),
        ("[tN.@]\n", &["a"]),
        ("@\n", &["", "# note\n"]),
        ("kN = 1\n@\nkN = 2\n", &["[[more]]"]),
        ("kN = 1§\n", &["", "\n"]),
        ("§[tN]\n", &["", "\n"]),
    ],
    faulty: &[
        ("kN = my cluster\n", &[]),
        ("kN = web-@\n", WORDS),
        ("kN = @\nkN = 2\n", &["1"]),
        ("kN: \"@\"\n", WORDS),
        ("kN = \"@\" x\n", WORDS),
        ("kN = [@, \"a\" \"b\"]\n", &["1"]),
        ("[tN]\n@\n[tN]\n", &[""]),
        ("kN = \"open\n", &[]),
    ],
    slips: &["", " ", "\n", ",", "=", "x", "#", "."],
};

struct Random(u64);

impl Random {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }
}

struct Sample {
    text: String,
    /// What each hole may hold, in order.
    fillings: Vec<&'static [&'static str]>,
}

impl Sample {
    fn new(language: &Language, random: &mut Random, fault: Option<Form>) -> Self {
        let count = 1 + random.below(4);
        let mut forms: Vec<Form> = (0..count).map(|_| random.pick(language.sound)).collect();
        if let Some(fault) = fault {
            forms.insert(random.below(count + 1), fault);
        }
        let (first, last) = random.pick(language.frames);
        let mut text = first.to_owned();
        for (position, (form, _)) in forms.iter().enumerate() {
            text += &form.replace('N', &position.to_string());
        }
        text += last;
        if random.below(4) == 0 {
            text = text.replace('\n', "\r\n");
        }
        let fillings = forms.iter().map(|(_, fillings)| *fillings);
        Self {
            text,
            fillings: fillings.filter(|fillings| !fillings.is_empty()).collect(),
        }
    }

    /// Puts a slip before one character, or in its place.
    fn slip(&mut self, language: &Language, random: &mut Random) {
        let at = self.text.floor_char_boundary(random.below(self.text.len()));
        let replaces = random.below(2) == 0 && !self.text[at..].starts_with(['@', '§']);
        self.text
            .replace_range(at..at + usize::from(replaces), random.pick(language.slips));
    }

    fn filled(&self, random: &mut Random) -> Rc<Document> {
        let mut parts = self.text.split(['@', '§']);
        let mut text = parts.next().unwrap().to_owned();
        for (known, fillings) in parts.zip(&self.fillings) {
            text += random.pick(fillings);
            text += known;
        }
        with_holes(&text)
    }
}

fn with_holes(written: &str) -> Rc<Document> {
    let sources = Sources::new("/".into(), Boundary::default(), Overlays::new());
    let whole = sources.register_argument("test", written).span();
    let mut text = TextBuilder::default();
    let mut copied = 0;
    for (at, mark) in written.match_indices(['@', '§']) {
        text.push_str(&written[copied..at], &Origin::default());
        copied = at + mark.len();
        let mut origin = Origin::default();
        if mark == "@" {
            origin = origin.then(&Step::Interpolation(whole.part(at..copied)));
        }
        text.append(&Text::hole(Hole::new(at, "var.x", Cause::Unset), origin));
    }
    text.push_str(&written[copied..], &Origin::default());
    Document::new(&text.finish(), &Placeholders::default()).into()
}

/// `judge` gives a complaint about one random sample.
fn check_each_language(judge: fn(&Language, &mut Random) -> Option<String>) {
    let mut complaints = Vec::new();
    for language in [&YAML, &JSON, &TOML] {
        let mut random = Random(1);
        complaints.extend((0..ROUNDS).filter_map(|_| judge(language, &mut random)));
    }
    complaints.sort_by_key(String::len);
    let count = complaints.len();
    complaints.truncate(25);
    assert!(
        count == 0,
        "{count} samples, such as:\n{}",
        complaints.join("\n")
    );
}

#[test]
fn what_a_filling_makes_valid_is_not_reported() {
    check_each_language(|language, random| {
        let sample = Sample::new(language, random, None);
        let filled = sample.filled(random);
        // PyYAML refuses an anchor that two fragments both define.
        let is_repeated = |anchor: &&str| filled.text.matches(anchor).count() > 1;
        if ["&name", "&list"].iter().any(is_repeated) {
            return None;
        }
        assert!(!(language.is_invalid)(&filled), "{:?}", filled.text);
        (language.is_invalid)(&with_holes(&sample.text)).then(|| format!("{:?}", sample.text))
    });
}

#[test]
fn a_fault_that_no_filling_mends_is_reported_wherever_the_holes_stand() {
    check_each_language(|language, random| {
        let fault = random.pick(language.faulty);
        let sample = Sample::new(language, random, Some(fault));
        let with_words = with_holes(&sample.text.replace(['@', '§'], "word"));
        let is_faulty = (language.is_invalid)(&with_words)
            && (0..4).all(|_| (language.is_invalid)(&sample.filled(random)));
        let is_missed = is_faulty && !(language.is_invalid)(&with_holes(&sample.text));
        is_missed.then(|| format!("{:?}", sample.text))
    });
}

#[test]
fn what_is_reported_after_a_random_slip_is_invalid_for_every_filling() {
    check_each_language(|language, random| {
        let mut sample = Sample::new(language, random, None);
        sample.slip(language, random);
        if !(language.is_invalid)(&with_holes(&sample.text)) {
            return None;
        }
        let valid = (0..4)
            .map(|_| sample.filled(random))
            .find(|filled| !(language.is_invalid)(filled))?;
        Some(format!("{:?} as {:?}", sample.text, valid.text))
    });
}
