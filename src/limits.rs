//! The bounds on input and on work, apart from those of the parsers in `syntax`. `docs/limits.md`
//! lists them all.
//!
//! Work is counted in steps and bytes, never in seconds, so that results are the same on every
//! machine.

use std::fmt;

pub const FILE_BYTES: u64 = 16 << 20;
pub const PLAN_BYTES: u64 = 256 << 20;
/// The resources with sinks in one plan.
pub const PLAN_RESOURCES: usize = 20_000;
/// The members of lists and objects in those resources together, or in a plan's variables.
pub const PLAN_MEMBERS: usize = 1_000_000;
/// The same, in one resource.
pub const PLANNED_RESOURCE_MEMBERS: usize = 50_000;
/// The levels that serde_json accepts.
pub const PLAN_DEPTH: usize = 127;
/// Roughly the memory that one value takes: its text, plus [`NODE_WEIGHT`] for each member and
/// piece.
pub const VALUE_WEIGHT: u64 = 32 << 20;
/// How much is kept of a value that is cut short.
pub const ABRIDGED_WEIGHT: u64 = 32 << 10;
pub const NODE_WEIGHT: u64 = 96;
pub const VALUE_DEPTH: u32 = 200;
pub const EXPRESSION_DEPTH: usize = 1_500;
pub const MODULE_DEPTH: usize = 32;
/// Files of Terragrunt that read each other.
pub const TERRAGRUNT_DEPTH: usize = 32;
/// The `include` blocks of one file. Each is merged with all the others.
pub const TERRAGRUNT_INCLUDES: usize = 100;
pub const TEMPLATE_DEPTH: usize = 32;
pub const INSTANCES: usize = 1_000;
pub const MODULE_INSTANCES: usize = 20_000;
pub const PAYLOAD_STEPS: u64 = 2_000_000;
pub const ROOT_STEPS: u64 = 6_000_000;
/// The most steps that one attribute gets back from its root module's count.
pub const ALLOWED_STEPS: u64 = 200_000;
/// The same, for all the attributes of one root module.
pub const FLEET_STEPS: u64 = 60_000_000;
/// One step is not given back for each this many bytes that stay in memory.
pub const KEPT_BYTES_PER_STEP: u64 = 96;
pub const LAST_RESORT_STEPS: u64 = 2_000;
/// Text is cheaper than evaluation: one step pays for this many bytes.
pub const BYTES_PER_STEP: u64 = 32;
pub const INFLATED_BYTES: u64 = 16 << 20;
/// Combinations of unknown conditions that are followed separately.
pub const VARIANTS: usize = 64;
/// The same, for the operands of one function or operator.
pub const OPERAND_VARIANTS: usize = 32;
/// An unknown key into a collection up to this size gives a choice of its members.
pub const MEMBERS_TO_CHOOSE_FROM: usize = 8;
/// The files and folders that one `fileset()` looks at.
pub const FILESET_ENTRIES: usize = 100_000;
/// Choices that one side of a choice may hold before they widen to holes.
pub const NESTED_CHOICES: u32 = 256;
/// Layers of base64 and gzip that are removed. No guest removes more, and an archive can hold
/// itself.
pub const LAYERS: usize = 6;
/// MIME archives inside archives.
pub const MIME_DEPTH: usize = 8;
/// The parts of one payload. Rules compare each with the others.
pub const PARTS: usize = 500;
/// The text of one payload or document that is parsed. A tree takes hundreds of times as much
/// memory as dense text does.
pub const PARSED_BYTES: usize = 2 << 20;
/// The levels of arrays and objects that jsonc-parser accepts.
pub const JSON_DEPTH: usize = 512;
/// The members of one argument that are searched for a script or a cloud-config.
pub const STRAY_MEMBERS: usize = 20_000;
/// Evaluations of one root module, each with more of its defaults taken for holes.
pub const PASSES: usize = 4;
/// The places that one rule reports in one value.
pub const FINDINGS_PER_RULE: usize = 100;
/// How often one work unit is analysed again to prove fixes.
pub const FIX_TRIALS: usize = 128;
/// The variable files that are made environments of one root module. Each is compared with each.
pub const VARIABLE_FILES: usize = 1_000;
pub const YAML_DEPTH: usize = 200;
pub const YAML_NODES: u64 = 1_000_000;
/// Sections of one document that are left out because a hole decides their structure. Each costs
/// another parse.
pub const YAML_GAPS: usize = 24;
/// Each bracket counts two or three times.
pub const POWERSHELL_DEPTH: usize = 400;
pub const SCRIPT_BYTES: usize = 1 << 20;
/// Brackets that are open at once. The shell's parser has a bound of its own on blocks.
pub const SCRIPT_DEPTH: usize = 100;
/// Counted by their separators. The analyses read the line of each command.
pub const SCRIPT_LINE_COMMANDS: usize = 2_000;
/// Those of a whole shell script, counted by their separators and line breaks.
pub const SCRIPT_COMMANDS: usize = 30_000;
/// Scripts that are written or quoted inside other scripts.
pub const SCRIPT_NESTING: usize = 4;
/// How often a script is parsed again, to try what its holes may hold and to find a slip.
pub const SCRIPT_TRIALS: usize = 100;
pub const NUMBER_BITS: usize = 16_384;
/// Holds [`EXPRESSION_DEPTH`] levels of evaluation in an unoptimised build.
pub const STACK_BYTES: usize = 32 << 20;

/// A bound that was reached, so that a payload was cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Limit {
    FileSize,
    ValueSize,
    ValueDepth,
    ExpressionDepth,
    ModuleDepth,
    ModuleInstances,
    TemplateDepth,
    TerragruntDepth,
    Instances,
    Steps,
    RootSteps,
    InflatedSize,
    Variants,
    YamlDepth,
    YamlNodes,
    NumberSize,
    Cycle,
    OperandVariants,
    Members,
    FilesetEntries,
    Layers,
    MimeDepth,
    ScriptSize,
    ScriptLine,
    ScriptDepth,
    ScriptTrials,
    YamlGaps,
    PowerShellDepth,
    Findings,
    StrayMembers,
    TerragruntIncludes,
    PlanResources,
    PlanMembers,
    PlannedResourceMembers,
    PlanDepth,
    Parts,
    ParsedSize,
    JsonDepth,
    ScriptCommands,
}

impl Limit {
    /// Whether ordinary configurations reach this bound, so that it costs precision and does not
    /// fail the run.
    pub fn only_widens(self) -> bool {
        matches!(
            self,
            Self::Instances
                | Self::Variants
                | Self::OperandVariants
                | Self::Members
                | Self::FilesetEntries
                | Self::Layers
                | Self::MimeDepth
                | Self::ScriptSize
                | Self::ScriptLine
                | Self::ScriptDepth
                | Self::ScriptTrials
                | Self::YamlGaps
                | Self::PowerShellDepth
                | Self::Findings
                | Self::StrayMembers
                | Self::Parts
                | Self::ParsedSize
                | Self::JsonDepth
                | Self::ScriptCommands
        )
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (name, figure, unit) = match self {
            Self::Cycle => {
                return out
                    .write_str("a value that refers to itself (a cycle), which no limit can hold");
            }
            Self::FileSize => ("file size", FILE_BYTES >> 20, "MiB"),
            Self::ValueSize => ("value size", VALUE_WEIGHT >> 20, "MiB"),
            Self::ValueDepth => ("value nesting", VALUE_DEPTH.into(), "levels"),
            Self::ExpressionDepth => ("expression depth", EXPRESSION_DEPTH as u64, "levels"),
            Self::ModuleDepth => ("module depth", MODULE_DEPTH as u64, "calls"),
            Self::ModuleInstances => (
                "module instance",
                MODULE_INSTANCES as u64,
                "for one root module",
            ),
            Self::TemplateDepth => ("template depth", TEMPLATE_DEPTH as u64, "templates"),
            Self::TerragruntDepth => ("Terragrunt depth", TERRAGRUNT_DEPTH as u64, "files"),
            Self::TerragruntIncludes => ("include", TERRAGRUNT_INCLUDES as u64, "for one file"),
            Self::PlanResources => ("plan resource", PLAN_RESOURCES as u64, "with sinks"),
            Self::PlanMembers => ("plan member", PLAN_MEMBERS as u64, "for one plan"),
            Self::PlannedResourceMembers => (
                "plan member",
                PLANNED_RESOURCE_MEMBERS as u64,
                "for one resource",
            ),
            Self::PlanDepth => ("plan nesting", PLAN_DEPTH as u64, "levels"),
            Self::Parts => ("part", PARTS as u64, "for one payload"),
            Self::ParsedSize => ("parsed text", PARSED_BYTES as u64 >> 20, "MiB"),
            Self::JsonDepth => ("JSON nesting", JSON_DEPTH as u64, "levels"),
            Self::ScriptCommands => (
                "script length",
                SCRIPT_COMMANDS as u64,
                "commands and lines",
            ),
            Self::Instances => ("instance", INSTANCES as u64, "for one block"),
            Self::Steps => ("step", PAYLOAD_STEPS, "for one payload"),
            Self::RootSteps => ("step", ROOT_STEPS, "for one root module"),
            Self::InflatedSize => ("inflated size", INFLATED_BYTES >> 20, "MiB"),
            Self::Variants => (
                "variant",
                VARIANTS as u64,
                "combinations of unknown conditions",
            ),
            Self::YamlDepth => ("YAML nesting", YAML_DEPTH as u64, "levels"),
            Self::PowerShellDepth => (
                "PowerShell nesting",
                POWERSHELL_DEPTH as u64,
                "statements and operands",
            ),
            Self::YamlNodes => ("YAML size", YAML_NODES, "nodes, with aliases expanded"),
            Self::OperandVariants => (
                "variant",
                OPERAND_VARIANTS as u64,
                "combinations of unknown conditions in one call or operator",
            ),
            Self::Members => ("member", INSTANCES as u64, "for one list or map"),
            Self::StrayMembers => (
                "member",
                STRAY_MEMBERS as u64,
                "for an argument with no sink",
            ),
            Self::FilesetEntries => ("fileset", FILESET_ENTRIES as u64, "files and folders"),
            Self::Layers => ("encoding", LAYERS as u64, "layers"),
            Self::MimeDepth => ("MIME nesting", MIME_DEPTH as u64, "levels"),
            Self::ScriptLine => ("script line", SCRIPT_LINE_COMMANDS as u64, "commands"),
            Self::ScriptSize => ("script size", SCRIPT_BYTES as u64 >> 20, "MiB"),
            Self::ScriptDepth => (
                "script nesting",
                SCRIPT_DEPTH as u64,
                "levels, or fewer of blocks",
            ),
            Self::ScriptTrials => ("script trial", SCRIPT_TRIALS as u64, "parses of one script"),
            Self::YamlGaps => (
                "YAML gap",
                YAML_GAPS as u64,
                "sections whose structure is unknown",
            ),
            Self::Findings => (
                "finding",
                FINDINGS_PER_RULE as u64,
                "for one rule in one value",
            ),
            Self::NumberSize => ("number size", NUMBER_BITS as u64, "bits"),
        };
        write!(
            out,
            "the {name} limit of {} {unit}",
            crate::wording::grouped(figure)
        )
    }
}
