//! The program that a command runs, behind `sudo` and its like.

use super::vocabulary::is_assignment;
use super::{ShellCommand, ShellWord};

/// Programs that run their arguments. Each has the letters of its options that take a value, and
/// the number of other words before the command.
const WRAPPERS: [(&str, &str, usize); 10] = [
    ("sudo", "ughpCDRTU", 0),
    ("doas", "uC", 0),
    ("env", "uC", 0),
    ("nice", "n", 0),
    ("nohup", "", 0),
    ("setsid", "", 0),
    ("stdbuf", "", 0),
    ("exec", "a", 0),
    ("timeout", "sk", 1),
    ("flock", "wE", 1),
];

pub struct ProgramCall<'c> {
    pub program: &'c ShellWord,
    pub arguments: &'c [ShellWord],
    /// The words before the program.
    pub wrappers: &'c [ShellWord],
}

impl ShellCommand {
    pub fn call(&self) -> Option<ProgramCall<'_>> {
        let mut index = 0;
        loop {
            let name = self.words.get(index)?.file_name();
            let Some((_, with_values, operands)) = WRAPPERS.iter().find(|(own, ..)| *own == name)
            else {
                return self.call_at(index);
            };
            index += 1;
            while let Some(word) = self.words.get(index) {
                if let Some(letters) = word.text.strip_prefix('-') {
                    let is_short = !letters.starts_with('-');
                    let takes_value = letters.ends_with(|last| with_values.contains(last));
                    index += usize::from(is_short && takes_value);
                } else if !is_assignment(&word.text) {
                    break;
                }
                index += 1;
            }
            index += operands;
        }
    }

    /// The command as if its words started at `index`.
    pub fn call_at(&self, index: usize) -> Option<ProgramCall<'_>> {
        Some(ProgramCall {
            program: self.words.get(index)?,
            arguments: &self.words[index + 1..],
            wrappers: &self.words[..index],
        })
    }
}

impl<'c> ProgramCall<'c> {
    /// Without its folder.
    pub fn name(&self) -> &'c str {
        self.program.file_name()
    }

    pub fn has_argument(&self, wanted: &str) -> bool {
        self.arguments.iter().any(|word| word.text == wanted)
    }

    /// Whether a short option is given, alone or among others.
    pub fn has_letter(&self, letter: char) -> bool {
        let mut words = self.arguments.iter();
        words.any(|word| short_options(word).contains(letter))
    }

    pub fn is_wrapped_by(&self, program: &str) -> bool {
        self.wrappers.iter().any(|word| word.file_name() == program)
    }

    /// The arguments that are not options.
    pub fn operands(&self) -> impl Iterator<Item = &'c ShellWord> + use<'c> {
        let arguments = self.arguments.iter();
        arguments.filter(|word| !word.text.starts_with('-'))
    }
}

/// The letters of `-abc`, or nothing for any other word.
pub fn short_options(word: &ShellWord) -> &str {
    match word.text.strip_prefix('-') {
        Some(letters) if !letters.starts_with('-') => super::word::leading_name(letters),
        _ => "",
    }
}
