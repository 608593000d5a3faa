#pragma once

#include "core/compile/diagnostics.h"
#include "core/types/target.h"

/// Some instructions exist only in the target that is specific to one GPU, as wgmma does in sm_90a.
namespace kp {

/// The specific form of `target`, where the error may come of asking for the general one.
std::optional<Target> specificTargetFor(const Diagnostic& error, const Target& target);
/// The same for PTX that no assembler has seen yet.
std::optional<Target> specificTargetFor(std::string_view ptx, const Target& target);

/// CUTLASS builds for the general target all the same, with a failing assert in place of each such instruction. The
/// source tells before any compile, and the PTX, which may be empty, tells of what its headers use.
std::optional<Target> specificTargetForCutlass(std::string_view source, std::string_view ptx, const Target& target);

/// For a note.
std::string describeChoiceOf(const Target& specific);

/// Adds to each error about such an instruction which target has it.
void adviseOnTargets(std::vector<Diagnostic>& diagnostics);

} // namespace kp
