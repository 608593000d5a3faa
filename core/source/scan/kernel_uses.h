#pragma once

#include "core/source/scan/declarations.h"
#include "core/types/kernel.h"

namespace kp::scan {

/// One kernel, or one instance of a template, that the source uses.
struct KernelUse {
    std::string name; ///< With namespaces and template arguments.
    std::size_t declaration = 0;
    Index usedAt = 0;
    std::optional<LaunchSite> site; ///< The launch that does most, without its file and line.
};

struct KernelUses {
    std::vector<KernelUse> uses;
    /// Definitions of template kernels that the source neither instantiates nor uses with arguments that can be known.
    std::vector<std::size_t> openTemplates;
    std::vector<std::size_t> overusedTemplates; ///< Those with more instances than the limit.
    std::vector<std::string> variablesSetByHost;
};

KernelUses findKernelUses(const Code& code, const Declarations& declarations);

} // namespace kp::scan
