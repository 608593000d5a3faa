#pragma once

#include "core/base/error.h"

#include <optional>
#include <span>
#include <vector>

namespace kp {

struct NamedText {
    std::string name;
    std::string text;

    bool operator==(const NamedText&) const = default;
};

/// The text for `name`, or null.
const std::string* findText(const std::vector<NamedText>& list, std::string_view name);
/// Replaces the text for `name`, or adds it.
void setText(std::vector<NamedText>& list, std::string_view name, std::string text);

/// A launch that follows the first, on the same buffers. A parameter that is left blank takes the earlier buffer or
/// value of its name, where there is one.
struct StepSetup {
    std::string kernel;
    std::string grid;
    std::string block;
    std::string cluster;
    std::string sharedBytes;
    std::vector<NamedText> arguments;
    std::string repeat;
    std::string swap;

    bool operator==(const StepSetup&) const = default;
};

/// What makes a result right, and what its time is set against.
struct CheckSetup {
    /// By buffer: a file, a generator, a formula of the indices and the inputs, `advisory(...)` of one, or `any`.
    std::vector<NamedText> expected;
    /// Each of these two is a kernel of the same source, a FileMember, `pinned`, or `run:N` from the history. A
    /// reference may be a plain function instead, and a baseline `copy`.
    std::string reference;
    std::string baseline;
    std::string relativeTolerance; ///< Without these, the buffer's type decides.
    std::string absoluteTolerance;

    bool operator==(const CheckSetup&) const = default;
};

/// How to launch one kernel, as the user wrote it. Whatever is blank or absent is guessed from the signature.
struct LaunchSetup {
    std::string grid; ///< "X[, Y[, Z]]", each an expression.
    std::string block;
    std::string cluster;
    std::string sharedBytes; ///< Dynamic shared memory.
    std::vector<NamedText> variables;
    std::vector<NamedText> arguments; ///< By ArgumentSlot::path, or by a struct's path with a list of its values.
    std::string bytesMoved;           ///< Per launch, for GB/s. It may use `NAME.bytes` and `NAME.size` of a buffer.
    std::string flops;                ///< Per launch, for FLOP/s. Never guessed.
    std::uint64_t seed = 0;
    std::string signature;          ///< The types that a binary does not record, as a C parameter list.
    std::vector<NamedText> symbols; ///< Values for __constant__ and __device__ variables.
    std::vector<NamedText> sliders; ///< "LOW, HIGH[, STEP]" for a variable or a scalar argument.
    std::string repeat;             ///< How many launches in a row.
    std::string swap;               ///< The buffers that change places after each: "in, out", or "a, b; c, d".
    std::vector<StepSetup> steps;
    std::string cycles; ///< How often the first launch and the steps are all gone through.
    CheckSetup check;
    std::vector<NamedText> buffers;   ///< Those that are no argument's own, each with a cast for its type.
    std::string pointers;             ///< The names of the buffers whose contents have pointers.
    std::vector<NamedText> addresses; ///< Where those pointers take each buffer to start.
    /// By parameter: its bytes in hexadecimal, for the bits that are in no field, as in the rest of a union.
    std::vector<NamedText> padding;
    /// What a recording gave each field, by keyOf(). A field that still has that text counts as recorded.
    std::vector<NamedText> recorded;
    /// By buffer: the launch or the copy that had written it last in the program that was recorded.
    std::vector<NamedText> writers;
    /// Sizes that were guessed for another candidate of a sweep, and so stand in for a new guess. They are never
    /// stored.
    std::vector<NamedText> heldGuesses;
    std::string predictAt; ///< "n=4096, m=64": values that take the place of its own in a prediction.

    bool isChain() const { return !repeat.empty() || !steps.empty() || !cycles.empty(); }

    bool operator==(const LaunchSetup&) const = default;
};

enum class SetupField {
    Grid,
    Block,
    Cluster,
    SharedBytes,
    Variable,
    Argument,
    BytesMoved,
    Flops,
    PredictAt,
    Signature,
    Symbol,
    Slider,
    Repeat,
    Swap,
    Step,
    Cycles,
    Expected,
    Reference,
    Baseline,
    RelativeTolerance,
    AbsoluteTolerance,
    Buffer,
    Pointers,
    Address,
    Padding,
    Recorded,
    Writer
};

/// One field of a LaunchSetup.
struct FieldId {
    SetupField field = SetupField::Grid;
    std::string name; ///< Of a variable or an argument.

    auto operator<=>(const FieldId&) const = default;
};

enum class FieldOrigin { Given, Recorded, Source, Guess };

/// "given", "recorded", "source" or "guess".
std::string_view nameOf(FieldOrigin origin);

/// Where one field of a completed set-up has its text from.
struct Provenance {
    FieldId id;
    FieldOrigin origin = FieldOrigin::Guess;
    /// Of a guess: it is of a floating value or of a buffer's contents alone, not of a size.
    bool isOnlyData = false;
};

/// The field's name in JSON: "grid", "shared_bytes", or that of the argument or the variable. One that is called like a
/// setting is "arguments.grid".
std::string keyOf(const FieldId& id);

/// Notes all that the set-up has now as recorded.
void markAsRecorded(LaunchSetup& setup);

/// Where the window shows a setting that is one text.
enum class FormSection { Elsewhere, Shape, Repetition, Cycles, Reference, Baseline };
/// Where `kpad --help` lists an option.
enum class OptionGroup { None, Launch, Checking, Timing, Prediction, RunOnly };

/// All the names of one launch setting. Project files, kpad's options, the forms and the messages follow these.
struct LaunchSetting {
    SetupField field = SetupField::Grid;
    std::string_view label; ///< In messages.
    std::string_view key;   ///< In a project file.
    /// It is either one text, or a list of named ones.
    std::string* (*text)(LaunchSetup&) = nullptr;
    std::vector<NamedText>* (*list)(LaunchSetup&) = nullptr;
    std::string StepSetup::*ofStep = nullptr; ///< Where each later step has its own.

    struct Option {
        OptionGroup group = OptionGroup::None;
        std::string_view name;
        std::string_view value;
        std::string_view help;
    } option;

    struct Row {
        FormSection section = FormSection::Elsewhere;
        std::string_view blankMeaning; ///< Where nothing is guessed.
        std::string_view shortLabel;   ///< Where the form needs another than `label`.
    } row;

    const std::string& textIn(const LaunchSetup& setup) const { return *text(const_cast<LaunchSetup&>(setup)); }
    const std::vector<NamedText>& listIn(const LaunchSetup& setup) const {
        return *list(const_cast<LaunchSetup&>(setup));
    }
};

/// In the order of a project file. The seed and the steps are no texts, and so are not among them.
std::span<const LaunchSetting> launchSettings();
/// For any field but Step.
const LaunchSetting& settingOf(SetupField field);

/// As a reference or a baseline: the kernel's latest pinned run.
inline constexpr std::string_view pinnedRunText = "pinned";

/// "FILE:NAME", as a reference or a baseline names a kernel or a function of another file.
struct FileMember {
    std::string file;
    std::string name;

    /// Nothing for any other text.
    static std::optional<FileMember> parse(std::string_view text);
    bool isPython() const { return file.ends_with(".py"); }
    std::string text() const { return file + ':' + name; }
};

/// Bad input in one field of a LaunchSetup. what() names the field; problem() is the same without the name.
class SetupError : public Error {
public:
    SetupError(SetupField field, std::string name, std::string problem);

    SetupField field() const { return m_field; }
    /// Of the variable, the argument or the buffer, or a step's number; otherwise empty.
    const std::string& name() const { return m_name; }
    const std::string& problem() const { return m_problem; }

private:
    SetupField m_field;
    std::string m_name;
    std::string m_problem;
};

} // namespace kp
