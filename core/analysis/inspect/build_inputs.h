#pragma once

#include "core/compile/build_options.h"

namespace kp {

/// Settings of one kind, spelled as on a command line.
struct InputGroup {
    std::string title;     ///< "Include folders".
    std::string singular;  ///< "Include folder".
    std::string separator; ///< For showing them on one line.
    std::vector<std::string> words;
};

std::vector<InputGroup> inputGroupsOf(const BuildOptions& options);

} // namespace kp
