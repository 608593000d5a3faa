#include "core/analysis/inspect/inspection.h"

#include "core/analysis/inspect/build_inputs.h"
#include "core/analysis/inspect/include_tree.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cache/binary_file.h"
#include "core/cache/scan.h"
#include "core/source/text_file.h"

#include <algorithm>

namespace kp {
namespace {

/// Keeps the first problem, which the later ones mostly follow from.
template <typename Action>
void notingDamage(Inspection& inspection, Action action) {
    try {
        action();
    } catch (const Error& damage) {
        if (inspection.problem.empty())
            inspection.problem = damage.what();
    }
}

std::vector<NamedContents> factsOf(const Build& build, const EntrySummary& summary) {
    std::vector<NamedContents> facts{{"Source", build.sourcePath.string()}, {"Compiler", build.compiler}};
    for (const InputGroup& group : inputGroupsOf(build.options)) {
        if (!group.words.empty())
            facts.push_back({group.title, join(group.words, group.separator)});
    }
    facts.push_back({"Compile time", formatMilliseconds(build.compileMilliseconds)});
    facts.push_back({"Compiled", formatAge(std::chrono::seconds(secondsSinceEpoch() - summary.createdAt))});
    return facts;
}

void addEntry(ByteView file, Inspection& inspection) {
    const CacheEntry entry = decodeEntry(file);
    const auto build = std::make_shared<const Build>(fromCacheEntry(entry));
    inspection.build = build;
    inspection.facts = factsOf(*build, entry.head.summary);
    inspection.sources = {{build->sourcePath.filename().string(), shownText(build->source)}};
    inspection.includes = includeTreeOf(*build, entry.head);

    BinaryImage image = readBinary(build->cubin.empty() ? asBytes(build->ptx) : ByteView(build->cubin)).front();
    image.target = build->target.name();
    image.ptx = build->ptx;
    image.kernels = build->kernels;
    inspection.images.push_back(std::move(image));
}

void addContents(ItemContents contents, Inspection& inspection) {
    inspection.facts = std::move(contents.facts);
    inspection.sources = std::move(contents.sources);
    inspection.files = std::move(contents.files);
    for (const Bytes& binary : contents.binaries) {
        notingDamage(inspection, [&] {
            for (BinaryImage& image : readBinary(binary))
                inspection.images.push_back(std::move(image));
        });
    }
    // The copy inside a CUBIN has lost its comments and line numbers.
    for (const NamedContents& source : inspection.sources) {
        if (inspection.images.size() == 1 && source.name.ends_with(".ptx") &&
            binaryFormatOf(asBytes(source.text)) == BinaryFormat::Ptx)
            inspection.images.front().ptx = source.text;
    }
}

std::string titleOfItem(const CacheItem& item) {
    if (item.kernels.empty())
        return item.sourceName.empty() ? item.path().filename().string() : item.sourceName;
    const std::string first(withoutParameterList(item.kernels.front()));
    return item.kernels.size() == 1 ? first : fmt::format("{} and {} more", first, item.kernels.size() - 1);
}

} // namespace

Inspection inspectItem(const Environment& /*environment*/, const CacheItem& item) {
    Inspection inspection{.title = titleOfItem(item), .item = item};
    if (item.state == EntryState::Damaged)
        inspection.problem = item.problem;
    if (item.tool != Tool::Kernelpad) {
        addContents(readContents(item), inspection);
        return inspection;
    }
    if (!regularFileStatus(item.path()))
        throw badInput("{} is no longer there.", item.path().string());
    inspection.files = {item.path()};
    notingDamage(inspection, [&] { addEntry(asBytes(readFile(item.path(), limits::cacheEntryBytes)), inspection); });
    return inspection;
}

Inspection inspectFile(const Environment& /*environment*/, const fs::path& file) {
    const std::string contents = readFile(file, limits::binaryBytes);
    Inspection inspection{.title = file.filename().string(), .files = {absolutePath(file)}};
    bool isKnown = true;
    notingDamage(inspection, [&] {
        if (file.extension() == ".kpe" || contents.starts_with("KPADCACH"))
            addEntry(asBytes(contents), inspection);
        else if (auto images = readAnyBinary(asBytes(contents)))
            inspection.images = std::move(*images);
        else
            isKnown = false;
    });
    if (!isKnown)
        throw notABinary(file, contents.empty());
    return inspection;
}

void exportImage(const BinaryImage& image, const fs::path& file) {
    const std::string ending = toLower(file.extension().native());
    if (ending != ".cubin" && ending != ".ptx")
        throw badInput("The name {} must end in .cubin or .ptx.", quote(file.filename().native()));
    const ByteView contents = ending == ".ptx" ? asBytes(image.ptx) : ByteView(image.cubin);
    if (contents.empty()) {
        throw badInput("There is no {} for {} here. Export it as {}.", ending == ".ptx" ? "PTX" : "CUBIN", image.target,
                       ending == ".ptx" ? ".cubin" : ".ptx");
    }
    writeFileAtomically(file, contents);
}

Project projectOf(const Build& build) {
    Project project = Project::forSource(build.sourcePath);
    project.build = build.options;
    project.targets = {build.target};
    return project;
}

} // namespace kp
