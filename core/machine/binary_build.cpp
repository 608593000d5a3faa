#include "core/machine/binary_build.h"

#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cache/binary_file.h"
#include "core/compile/kernel_list.h"
#include "core/setup/guess/signature_guess.h"
#include "core/setup/signature.h"

#include <algorithm>
#include <fstream>

namespace kp {
namespace {

std::vector<BinaryImage> imagesOf(const BuildInput& input) {
    for (const UnsavedFile& file : input.unsavedFiles) {
        if (file.path == input.project.sourcePath && binaryFormatOf(asBytes(file.text)) == BinaryFormat::Ptx)
            return readBinary(asBytes(file.text));
    }
    return readBinaryFile(input.project.sourcePath);
}

bool hasKernel(const BinaryImage& image, std::string_view name) {
    try {
        findKernel(image.kernels, name);
        return true;
    } catch (const Error&) {
        return false;
    }
}

/// Greater is better. Where nothing runs on the target, PTX comes first, since the simulator takes any.
auto rankOf(const BinaryImage& image, const Target& wanted, std::string_view kernel) {
    const Target own = Target::parse(image.target);
    const bool runs = own.runsOn(wanted.capability);
    return std::tuple(!image.kernels.empty(), !kernel.empty() && hasKernel(image, kernel), runs,
                      runs ? own.isPtx == wanted.isPtx : !image.ptx.empty(), own.capability, own.variant != '\0');
}

/// The best that `isCandidate` accepts, or null.
template <typename Predicate>
const BinaryImage* bestOf(std::span<const BinaryImage> images, const Target& wanted, std::string_view kernel,
                          Predicate isCandidate) {
    const BinaryImage* best = nullptr;
    for (const BinaryImage& image : images) {
        if (isCandidate(image) && (best == nullptr || rankOf(*best, wanted, kernel) < rankOf(image, wanted, kernel)))
            best = &image;
    }
    return best;
}

const Kernel* kernelWithSymbol(const BinaryImage& image, const std::string& symbol) {
    const auto found = std::find_if(image.kernels.begin(), image.kernels.end(),
                                    [&](const Kernel& each) { return each.symbol == symbol; });
    return found != image.kernels.end() ? &*found : nullptr;
}

/// PTX of the same kernels lets the simulator run them, and tells what machine code does not of how to launch them.
void addPtxOf(const BinaryImage& twin, Build& build) {
    build.ptx = twin.ptx;
    for (Kernel& kernel : build.kernels) {
        const Kernel* same = kernelWithSymbol(twin, kernel.symbol);
        if (same == nullptr)
            continue;
        const KernelTraits own = std::exchange(kernel.traits, same->traits);
        kernel.traits.maxBlock = own.maxBlock;
        kernel.traits.requiredBlock = own.requiredBlock;
        kernel.traits.requiredCluster = own.requiredCluster;
    }
}

} // namespace

bool isBinaryFile(const fs::path& file) {
    const std::string ending = toLower(file.extension().native());
    if (ending == ".cubin" || ending == ".ptx" || ending == ".fatbin")
        return true;
    std::error_code absent;
    if (!fs::is_regular_file(file, absent))
        return false;
    std::array<char, 1024> start{};
    const auto count = std::ifstream(file, std::ios::binary).read(start.data(), start.size()).gcount();
    const std::string_view text(start.data(), static_cast<std::size_t>(count));
    // An entry of the driver's cache has no ending, and starts with its framing rather than with text.
    return binaryFormatOf(asBytes(text)) || (ending.empty() && contains(text, "HOST64") && text.find('\0') < 4);
}

bool isBinaryBuild(const Build& build) {
    return build.source.empty() && !build.kernels.empty();
}

BuildResult buildFromBinary(const BuildInput& input, const Target& target) {
    const Stopwatch watch;
    const Project& project = input.project;
    const std::vector<BinaryImage> images = imagesOf(input);
    const BinaryImage& image = *bestOf(images, target, project.kernel, [](const BinaryImage&) { return true; });
    if (image.kernels.empty())
        throw badInput("{} holds no kernel.", project.sourcePath.string());

    Build build{.target = Target::parse(image.target),
                .compiler = image.producer,
                .sourcePath = project.sourcePath,
                .cubin = image.cubin,
                .ptx = image.ptx,
                .kernels = image.kernels};
    const auto isTwin = [&](const BinaryImage& other) {
        return !other.ptx.empty() && std::any_of(image.kernels.begin(), image.kernels.end(), [&](const Kernel& kernel) {
            return kernelWithSymbol(other, kernel.symbol) != nullptr;
        });
    };
    const Target asPtx{.capability = target.capability, .isPtx = true};
    if (const BinaryImage* twin = image.ptx.empty() ? bestOf(images, asPtx, project.kernel, isTwin) : nullptr)
        addPtxOf(*twin, build);
    guessParameters(build.kernels, build.ptx);
    constexpr std::size_t idDigits = 32;
    build.id = ListHasher().add(asText(build.cubin)).add(build.ptx).hex().substr(0, idDigits);

    BuildResult result{.target = build.target, .cacheUse = CacheUse::Off};
    if (project.build != BuildOptions()) {
        result.diagnostics.push_back(
            {.severity = Severity::Warning, .message = "The file is compiled already, so build options are not used."});
    }
    result.build = std::make_shared<const Build>(std::move(build));
    result.milliseconds = watch.milliseconds();
    return result;
}

std::string describeGuessedTypes(const Project& project, const Build& build, const Kernel& kernel) {
    const auto stored = project.launches.find(kernel.name);
    const bool isGiven = stored != project.launches.end() && !trim(stored->second.signature).empty();
    if (isGiven || !isBinaryBuild(build) || kernel.parameters.empty())
        return {};
    const char* evidence = build.ptx.empty() ? "their sizes alone" : "how the PTX uses them";
    return fmt::format("The parameters of {} are guessed from {}: '{}'.", kernel.name,
                       kernel.symbol.starts_with("_Z") ? "its mangled name" : evidence, guessedSignature(kernel));
}

} // namespace kp
