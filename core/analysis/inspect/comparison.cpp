#include "core/analysis/inspect/build_inputs.h"
#include "core/analysis/inspect/inspection.h"
#include "core/base/sha256.h"
#include "core/base/text.h"

#include <algorithm>

namespace kp {
namespace {

using Rows = std::vector<NamedContents>;

std::string shortHash(std::string_view hash) {
    constexpr std::size_t digits = 12;
    return std::string(hash.substr(0, digits));
}

void addOptions(const BuildOptions& options, Rows& rows) {
    for (const InputGroup& group : inputGroupsOf(options)) {
        for (const std::string& word : group.words) {
            const bool hasValues = group.singular == "Define" || group.singular == "Option";
            const std::size_t equals = hasValues ? word.find('=') : std::string::npos;
            rows.push_back({group.singular + ' ' + word.substr(0, equals),
                            equals == std::string::npos ? "given" : word.substr(equals + 1)});
        }
    }
}

/// Headers go by their paths from the source's folder, so that two copies of a project line up.
void addHeaders(const Inspection& inspection, Rows& rows) {
    ListHasher toolkits;
    std::size_t toolkitCount = 0;
    for (const IncludedFile& file : inspection.includes) {
        if (file.isToolkits) {
            toolkits.add(file.hash);
            ++toolkitCount;
        } else if (file.depth > 0) {
            const fs::path path = file.path.lexically_proximate(inspection.build->sourcePath.parent_path());
            rows.push_back({"Header " + path.string(), shortHash(file.hash)});
        }
    }
    if (toolkitCount > 0)
        rows.push_back(
            {"Toolkit headers", fmt::format("{}, {}", counted(toolkitCount, "file"), shortHash(toolkits.hex()))});
}

std::string distinctValuesOf(const Inspection& inspection, std::string BinaryImage::*member) {
    std::vector<std::string> values;
    for (const BinaryImage& image : inspection.images) {
        if (std::find(values.begin(), values.end(), image.*member) == values.end())
            values.push_back(image.*member);
    }
    return join(values, "; ");
}

Rows inputsOf(const Inspection& inspection) {
    const std::shared_ptr<const Build>& build = inspection.build;
    const Tool tool = inspection.item ? inspection.item->tool : (build ? Tool::Kernelpad : Tool::Loose);
    Rows rows{{"Tool", std::string(titleOf(tool))},
              {"Target", distinctValuesOf(inspection, &BinaryImage::target)},
              {"Compiler", build ? build->compiler : distinctValuesOf(inspection, &BinaryImage::producer)}};
    if (build)
        rows.push_back({"Source", build->sourcePath.string()});
    if (!inspection.sources.empty())
        rows.push_back({"Source text", shortHash(sha256Hex(inspection.sources.front().text))});
    if (build) {
        addOptions(build->options, rows);
        addHeaders(inspection, rows);
    } else {
        rows.insert(rows.end(), inspection.facts.begin(), inspection.facts.end());
    }
    return rows;
}

/// Machine code says more than PTX, so the PTX counts only where it is all that there is.
std::vector<const BinaryImage*> imagesWithResources(const Inspection& inspection) {
    std::vector<const BinaryImage*> images;
    for (const BinaryImage& image : inspection.images)
        images.push_back(&image);
    const auto isPtx = [](const BinaryImage* image) { return image->cubin.empty(); };
    if (!std::all_of(images.begin(), images.end(), isPtx))
        std::erase_if(images, isPtx);
    return images;
}

void addResources(const BinaryImage& image, const std::string& suffix, bool knowsSpills, Rows& rows) {
    std::map<std::string_view, std::uint64_t> sectionBytes;
    for (const BinarySection& section : image.sections)
        sectionBytes[section.name] = section.bytes;
    for (const Kernel& kernel : image.kernels) {
        const auto add = [&](const char* what, std::string value) {
            rows.push_back({fmt::format("{}{}: {}", kernel.name, suffix, what), std::move(value)});
        };
        std::vector<std::uint64_t> sizes;
        for (const Parameter& parameter : kernel.parameters)
            sizes.push_back(parameter.type.size);
        add("parameter bytes", sizes.empty() ? "none" : fmt::to_string(fmt::join(sizes, ", ")));
        if (!kernel.resources)
            continue;
        // In whole bytes, because rounding would hide a small difference.
        const auto bytes = [](std::uint64_t count) { return groupDigits(count) + " B"; };
        add("registers", std::to_string(kernel.resources->registers));
        add("shared", bytes(kernel.resources->sharedBytes));
        add("local", bytes(kernel.resources->localBytes));
        if (knowsSpills) {
            add("spill stores", bytes(kernel.resources->spillStoreBytes));
            add("spill loads", bytes(kernel.resources->spillLoadBytes));
        }
        if (const auto code = sectionBytes.find(".text." + kernel.symbol); code != sectionBytes.end())
            add("code", bytes(code->second));
    }
}

/// In the left's order, with what only the right has at the end. A name that comes twice on a side has both values.
std::vector<Difference> merge(const Rows& left, const Rows& right) {
    std::vector<Difference> merged;
    std::map<std::string_view, std::size_t> places;
    for (const auto& [rows, side] : {std::pair{&left, &Difference::left}, {&right, &Difference::right}}) {
        for (const NamedContents& row : *rows) {
            const auto [place, isNew] = places.emplace(row.name, merged.size());
            if (isNew)
                merged.push_back({.name = row.name});
            std::string& value = merged[place->second].*side;
            value += (value.empty() ? "" : ", ") + row.text;
        }
    }
    return merged;
}

} // namespace

Comparison compare(const Inspection& left, const Inspection& right) {
    const std::array images{imagesWithResources(left), imagesWithResources(right)};
    const bool namesTargets = images[0].size() > 1 || images[1].size() > 1;
    std::array<Rows, 2> resources;
    for (std::size_t side = 0; side < 2; ++side) {
        for (const BinaryImage* image : images[side])
            addResources(*image, namesTargets ? " for " + image->target : "", left.build && right.build,
                         resources[side]);
    }
    return {merge(inputsOf(left), inputsOf(right)), merge(resources[0], resources[1])};
}

} // namespace kp
