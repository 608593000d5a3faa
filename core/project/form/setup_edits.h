#pragma once

#include "core/project/project.h"
#include "core/setup/guess/guess.h"
#include <functional>

namespace kp {

/// With the signature that the project gives it, unless that is wrong.
Kernel typedOrGuessed(const Project& project, const Kernel& kernel);
/// What the project holds for this kernel, without guesses.
LaunchSetup typedSetup(const Project& project, const std::string& kernel);
/// The stored arguments with a text for each slot, where a project file gave a list for a whole struct.
std::vector<NamedText> argumentsBySlot(const Kernel& kernel, const std::vector<NamedText>& stored);

/// Changes the project's set-up for a kernel, and stores none where nothing is left of it.
void editSetup(Project& project, const std::string& kernel, const std::function<void(LaunchSetup&)>& edit);
/// Stores what the user typed in a field. Blank text hands the field back to the guess.
void setField(Project& project, const Kernel& kernel, const FieldId& id, std::string_view text);
void setField(StepSetup& step, const FieldId& id, std::string_view text);

} // namespace kp
