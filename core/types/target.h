#pragma once

#include "core/base/members.h"

#include <string>
#include <string_view>

namespace kp {

/// What a build is for: machine code for "sm_90", or PTX for "compute_90", which the driver compiles on loading.
struct Target {
    int capability = 90; ///< Ten times the major version, plus the minor.
    bool isPtx = false;
    char variant = '\0'; ///< 'a' for this capability alone, 'f' for its family.

    /// Also takes "90" and "9.0". Throws Error for anything else.
    static Target parse(std::string_view text);
    std::string name() const;
    bool runsOn(int deviceCapability) const;

    bool operator==(const Target&) const = default;
};

void writeValue(CborWriter& writer, const Target& value);
void readValue(CborReader& reader, Target& value);

} // namespace kp
