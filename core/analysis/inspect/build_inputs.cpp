#include "core/analysis/inspect/build_inputs.h"

#include <fmt/format.h>

namespace kp {

std::vector<InputGroup> inputGroupsOf(const BuildOptions& options) {
    std::vector<std::string> defines;
    for (const Define& define : options.defines)
        defines.push_back(define.toString());
    std::vector<std::string> words{fmt::format("--std={}", nameOf(options.standard))};
    if (options.isDebug)
        words.emplace_back("--device-debug");
    if (options.usesFastMath)
        words.emplace_back("--use_fast_math");
    if (options.maxRegisters != 0)
        words.push_back(fmt::format("--maxrregcount={}", options.maxRegisters));
    words.insert(words.end(), options.extraOptions.begin(), options.extraOptions.end());
    return {{"Defines", "Define", " ", std::move(defines)},
            {"Options", "Option", " ", std::move(words)},
            {"Include folders", "Include folder", ", ", {options.includeFolders.begin(), options.includeFolders.end()}},
            {"Instances", "Instance", ", ", options.instances}};
}

} // namespace kp
