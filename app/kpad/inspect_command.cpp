#include "app/kpad/build_step.h"
#include "app/kpad/commands.h"
#include "app/kpad/inspect_report.h"
#include "core/base/text.h"
#include "core/cache/lookup.h"
#include "core/cache/scan.h"
#include "core/compile/kernel_list.h"

namespace kp::cli {
namespace {

using Code = InspectCommand::Code;

/// Opens files, and finds ids in the caches, which it lists only if it has to.
class Opener {
public:
    Opener(const Environment& environment, const Words& roots) : m_environment(environment), m_roots(roots) {}

    Inspection open(const std::string& name) {
        std::error_code absent;
        const bool isId = !name.empty() && name.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos;
        if (!fs::is_directory(name, absent) && (!isId || fs::exists(name, absent)))
            return inspectFile(m_environment, name);
        if (!m_listing)
            m_listing = listCaches(roots());
        return inspectItem(m_environment, *findNamedItems(*m_listing, {&name, 1}).front());
    }

private:
    std::vector<CacheRoot> roots() const {
        std::vector<CacheRoot> named;
        for (const std::string& folder : m_roots)
            named.push_back(rootAt(folder, std::nullopt, m_environment.cacheRoot));
        return named.empty() ? findCacheRoots(m_environment.cacheRoot) : named;
    }

    const Environment& m_environment;
    const Words& m_roots;
    std::optional<ScannedCaches> m_listing;
};

std::string targetsOf(std::span<const BinaryImage> images) {
    std::vector<std::string> targets;
    for (const BinaryImage& image : images)
        targets.push_back(image.target);
    return join(targets, ", ");
}

void keepTarget(Inspection& inspection, const std::string& target) {
    const std::string all = targetsOf(inspection.images);
    std::erase_if(inspection.images, [&](const BinaryImage& image) { return image.target != target; });
    if (inspection.images.empty())
        throw badInput("{} has nothing for {}. It has {}.", inspection.title, target, all);
}

void keepKernel(Inspection& inspection, const std::string& name) {
    std::map<std::string, Kernel> bySymbol;
    for (const BinaryImage& image : inspection.images) {
        for (const Kernel& kernel : image.kernels)
            bySymbol.emplace(kernel.symbol, kernel);
    }
    std::vector<Kernel> all;
    all.reserve(bySymbol.size());
    for (const auto& [symbol, kernel] : bySymbol)
        all.push_back(kernel);
    const std::string& wanted = findKernel(all, name).symbol;
    for (BinaryImage& image : inspection.images)
        std::erase_if(image.kernels, [&](const Kernel& kernel) { return kernel.symbol != wanted; });
    std::erase_if(inspection.images, [](const BinaryImage& image) { return image.kernels.empty(); });
}

Inspection openNarrowed(Opener& opener, const std::string& name, const InspectCommand& command) {
    Inspection inspection = opener.open(name);
    if (!command.target.empty() && !inspection.images.empty())
        keepTarget(inspection, Target::parse(command.target).name());
    if (!command.kernel.empty() && !inspection.images.empty())
        keepKernel(inspection, command.kernel);
    return inspection;
}

void requireSound(const Inspection& inspection) {
    if (!inspection.problem.empty())
        throw badInput("{} is damaged. {}", inspection.title, inspection.problem);
}

std::vector<BinaryImage> imagesWith(bool needsPtx, const Inspection& inspection) {
    std::vector<BinaryImage> images = inspection.images;
    std::erase_if(images, [&](const BinaryImage& image) { return needsPtx ? image.ptx.empty() : image.cubin.empty(); });
    if (images.empty()) {
        requireSound(inspection);
        throw badInput("{} holds no {}.", inspection.title, needsPtx ? "PTX" : "machine code");
    }
    // A tool that keeps a PTX file beside its CUBIN often has a bare copy inside the CUBIN too.
    const auto isCubin = [](const BinaryImage& image) { return !image.cubin.empty(); };
    if (needsPtx && !std::all_of(images.begin(), images.end(), isCubin))
        std::erase_if(images, isCubin);
    return images;
}

std::string codeOf(const Inspection& inspection, const InspectCommand& command, const Environment& environment) {
    if (command.code == Code::Source) {
        if (!inspection.sources.empty())
            return inspection.sources.front().text;
        requireSound(inspection);
        throw badInput("No source was kept with {}.", inspection.title);
    }
    const bool isPtx = command.code == Code::Ptx;
    const std::vector<BinaryImage> images = imagesWith(isPtx, inspection);
    std::vector<std::string> parts;
    for (const BinaryImage& image : images) {
        std::string text = isPtx ? image.ptx : disassemble(environment, image);
        if (!command.kernel.empty())
            text = std::string((isPtx ? ptxOfKernel : sassOfKernel)(text, image.kernels.front().symbol));
        parts.push_back(images.size() > 1 ? fmt::format("// For {}\n{}", image.target, text) : text);
    }
    return join(parts, "\n");
}

const char* fieldOf(Code code) {
    return code == Code::Source ? "source" : (code == Code::Ptx ? "ptx" : "sass");
}

void exportTo(const fs::path& file, const Inspection& inspection, Report& report) {
    const std::vector<BinaryImage> images = imagesWith(wantsPtx(file), inspection);
    if (images.size() > 1)
        throw badInput("Choose what to export with --arch or --kernel. There is {}.", targetsOf(images));
    exportImage(images.front(), file);
    report["output"] = file.string();
    Report::tell("Wrote " + file.string());
}

void inspectOne(const Inspection& inspection, const InspectCommand& command, const Environment& environment,
                Report& report) {
    addInspectionFields(inspection, report);
    if (command.code != Code::None) {
        const std::string code = codeOf(inspection, command, environment);
        report[fieldOf(command.code)] = code;
        report.print(replaceAll(code.substr(0, code.find_last_not_of('\n') + 1), "\r\n", "\n"));
    } else if (command.output.empty()) {
        printInspection(inspection, report);
    }
    requireSound(inspection);
    if (!command.output.empty())
        exportTo(command.output, inspection, report);
}

void compareTwo(const Inspection& left, const Inspection& right, const InspectCommand& command,
                const Environment& environment, Report& report) {
    requireSound(left);
    requireSound(right);
    reportComparison(compare(left, right), command.names, report);

    InspectCommand shown = command;
    if (command.code == Code::None && !left.sources.empty() && !right.sources.empty())
        shown.code = Code::Source;
    report["diff"] = nullptr;
    if (shown.code == Code::None)
        return;
    const std::string diff = unifiedDiff(codeOf(left, shown, environment), codeOf(right, shown, environment));
    report["diff"] = {{"of", fieldOf(shown.code)}, {"text", diff}};
    const char* what = shown.code == Code::Source ? "source" : (shown.code == Code::Ptx ? "PTX" : "SASS");
    report.print(diff.empty() ? fmt::format("\nThe {} is the same.", what)
                              : fmt::format("\n--- {1} ({0})\n+++ {2} ({0})\n{3}", what, command.names[0],
                                            command.names[1], diff.substr(0, diff.size() - 1)));
}

} // namespace

void execute(const InspectCommand& command, Report& report) {
    const bool compares = command.names.size() == 2;
    if (compares && !command.output.empty())
        throw badInput("--export takes one file or entry, not two.");
    const Environment environment = Environment::detect();
    Opener opener(environment, command.roots);
    const Inspection first = openNarrowed(opener, command.names.front(), command);
    if (compares)
        compareTwo(first, openNarrowed(opener, command.names.back(), command), command, environment, report);
    else
        inspectOne(first, command, environment, report);
}

} // namespace kp::cli
