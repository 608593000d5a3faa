#include "core/predict/machine_module.h"

#include "core/analysis/listing/build_listing.h"
#include "core/base/error.h"

namespace kp {

MachineModule MachineModule::of(const Environment& environment, const Build& build, const std::stop_token& stop) {
    if (build.cubin.empty())
        throw badInput("A build for {} has only PTX, and no machine code to follow.", build.target.name());
    MachineModule module{build.cubin,
                         build.target.capability,
                         build.kernels,
                         {build.sourcePath.string()},
                         disassembleWithLines(environment, build.cubin, stop)};
    module.userFiles.insert(module.userFiles.end(), build.headers.begin(), build.headers.end());
    return module;
}

sass::MachineCode MachineModule::codeOf(const std::string& symbol) const {
    return sass::readMachineCode(*listing, cubin, symbol, userFiles);
}

const KernelResources& MachineModule::resourcesOf(const std::string& symbol) const {
    const auto kernel = std::ranges::find(kernels, symbol, &Kernel::symbol);
    if (kernel == kernels.end() || !kernel->resources)
        throw badInput("The machine code has no kernel {}.", symbol);
    return *kernel->resources;
}

} // namespace kp
