#pragma once

#include "core/run/run.h"

/// No kernel is blamed for a guess: these say which guessed fields a finding or a wrong result may rest on.
namespace kp {

std::vector<FieldId> guessesBehind(const Run& run, const Finding& finding);
/// Behind any of the findings, or else behind a wrong result. None for a run that is neither.
std::vector<FieldId> guessesBehind(const Run& run);
/// Those of the reference's own fields that its results may rest on.
std::vector<FieldId> guessesBehind(const Reference& reference);

/// "The reference, simple, ran with <<<(4), (256), 0>>>, with a guess for the block."
std::string describeReference(const Reference& reference);
/// "Its launch is <<<(4), (256), 0>>>, with a guess for the grid." Empty where nothing is guessed.
std::string guessedLaunchOf(const Reference& baseline);

/// "This may rest on a guess: the grid and n." Empty for no fields.
std::string describeGuesses(std::span<const FieldId> fields);

} // namespace kp
