#pragma once

#include "core/source/scan/declarations.h"

#include <map>

namespace kp::scan {

enum class Treatment {
    Removed,
    /// A function is declared and not defined. Were it gone, a call of it might quietly find another overload.
    DeclaredOnly,
    /// A virtual function that no device code calls. It must fill its slot, so it gets a body that traps.
    Stubbed,
    Kept,
};

struct Verdict {
    Treatment treatment = Treatment::Removed;
    bool isNeeded = false; ///< A kernel reaches it, and not merely by a name that a local variable has too.
};

/// The most that may stay of some declarations, by index, since they did not compile.
using Demotions = std::map<std::size_t, Treatment>;

/// Keeps what has a device attribute, and all that this names, transitively: types, constants and functions, but never
/// a variable that the host could change. Names are matched without their scopes, so that too much may be kept, but
/// not too little. `outsideNames` are used by something that the compiler sees and the code lacks, as an instance is.
/// Gives one verdict for each declaration.
std::vector<Verdict> selectDeviceCode(const Code& code, const Declarations& declarations, Lexemes outsideNames,
                                      const Demotions& demotions);

/// A variable without a device attribute that is not constant and is no field of an object.
bool isHostState(const Declaration& declaration);

} // namespace kp::scan
