#pragma once

#include "core/compile/build.h"
#include "core/project/form/setup_edits.h"
#include "core/project/project.h"
#include "core/setup/guess/guess.h"

namespace kp {

/// One field of the launch form.
struct FormField {
    FieldId id;
    std::string type; ///< Of an argument.
    std::string typed;
    std::string guess;                 ///< What is used while nothing is typed.
    std::optional<FieldOrigin> origin; ///< Of the text that is used; nothing for a field that is not.
    std::string value;                 ///< What it comes to; empty while any field is wrong.
    std::string problem;
    std::vector<std::string> choices;
    bool takesFile = false;
    bool isReal = false;      ///< Of a floating type.
    std::string blankMeaning; ///< Where nothing is guessed.
};

/// A launch that follows the first.
struct StepForm {
    std::string kernel;
    std::vector<FormField> fields;
    std::string problem;
};

/// The launch form as plain data.
struct LaunchForm {
    std::vector<FormField> arguments; ///< And after them, the buffers that are no argument's own.
    std::vector<FormField> variables;
    std::vector<FormField> shape; ///< Grid, block, cluster and shared memory.
    std::vector<FormField> symbols;
    std::vector<FormField> repetition; ///< Of the first launch: repeat and swap.
    std::vector<StepForm> steps;
    std::vector<FormField> cycles;
    std::vector<FormField> expected;  ///< For each buffer.
    std::vector<FormField> reference; ///< With the tolerances.
    std::vector<FormField> baseline;
    std::vector<NamedText> values; ///< Of the variables and the scalar arguments.
    std::uint64_t launchCount = 0;
    std::string summary; ///< The threads and the memory in all.
    std::string problem; ///< One that belongs to no field of the Launch tab.
    std::vector<Provenance> origins;
    /// While the signature is wrong, the fields are those of the guessed one.
    std::string signatureProblem;
};

LaunchForm describeLaunch(const Project& project, const Build& build, const Kernel& kernel);

} // namespace kp
