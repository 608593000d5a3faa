#include "core/report/profile_table.h"

#include "core/base/text.h"
#include "core/base/unicode.h"
#include "core/source/source_files.h"
#include "core/source/text_file.h"

namespace kp {
namespace {

double ratio(std::uint64_t total, std::uint64_t count) {
    return count > 0 ? static_cast<double>(total) / static_cast<double>(count) : 0;
}

/// "4", "4.5": at most one decimal.
std::string ratioText(std::uint64_t total, std::uint64_t count) {
    const std::string text = fmt::format("{:.1f}", ratio(total, count));
    return text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
}

/// Whether it exceeds the ideal by enough to show in one decimal.
bool isWasteful(const Traffic& traffic) {
    return ratio(traffic.actual, traffic.ideal) > 1.05;
}

Traffic allTraffic(const Counts& counts) {
    return counts.traffic(MemorySpace::Global) += counts.traffic(MemorySpace::Shared);
}

std::uint64_t excessOf(const Counts& counts) {
    const Traffic traffic = allTraffic(counts);
    return traffic.actual - std::min(traffic.actual, traffic.ideal);
}

std::string shareText(const Counts& counts, const Counts& total) {
    const double percent = 100 * ratio(counts.instructions, total.instructions);
    return percent < 1 ? "<1%" : fmt::format("{:.0f}%", percent);
}

/// A #line directive can name any file, so only those that the compiler read are opened.
std::vector<std::string_view> linesOfFile(const Build& build, SourceFiles& files, const fs::path& file) {
    if (file == build.sourcePath)
        return splitLines(build.source);
    try {
        const bool wasRead = std::find(build.headers.begin(), build.headers.end(), file) != build.headers.end();
        const std::string* text = wasRead ? files.text(file) : nullptr;
        return splitLines(text != nullptr ? std::string_view(*text) : "");
    } catch (const Error&) {
        return {}; // The counts are worth having without the text.
    }
}

std::string shortened(std::string_view text) {
    constexpr std::size_t longest = 64;
    return text.size() <= longest + 3 ? std::string(text) : std::string(firstBytes(text, longest)) + "...";
}

} // namespace

TableColumn headingOf(ProfileColumn column) {
    constexpr const char* sectors = "Global memory moves in sectors of 32 bytes";
    constexpr const char* wavefronts = "Shared memory serves one word of each bank in a wavefront";
    constexpr std::array<std::pair<const char*, const char*>, 8> headings{
        {{"Instructions", "Instructions, one for each warp that reached them"},
         {"Lanes", "How many of a warp's 32 lanes took part, on average"},
         {"Sectors", sectors},
         {"Ideal", "The fewest sectors that could hold the same bytes"},
         {"Wavefronts", wavefronts},
         {"Ideal", "The wavefronts that it would take without bank conflicts"},
         {"Sectors per\nrequest / ideal", sectors},
         {"Wavefronts per\nrequest / ideal", wavefronts}}};
    const auto& [title, meaning] = headings.at(static_cast<std::size_t>(column));
    return {title, true, meaning, column != ProfileColumn::Lanes};
}

ProfileCell cellOf(const Counts& counts, ProfileColumn column) {
    using enum ProfileColumn;
    const auto whole = [](std::uint64_t count, double wastedShare = 0) {
        return ProfileCell{groupDigits(count), static_cast<double>(count), wastedShare};
    };
    if (column == Instructions)
        return whole(counts.instructions);
    if (const double lanes = ratio(counts.activeLanes, counts.instructions); column == Lanes)
        return {fmt::format("{:.1f}", lanes), lanes};
    const bool isGlobal = column == Sectors || column == IdealSectors || column == SectorsPerRequest;
    const Traffic traffic = counts.traffic(isGlobal ? MemorySpace::Global : MemorySpace::Shared);
    if (traffic.requests == 0)
        return {};
    if (column == IdealSectors || column == IdealWavefronts)
        return whole(traffic.ideal);
    const double wastedShare = isWasteful(traffic) ? 1 - ratio(traffic.ideal, traffic.actual) : 0;
    if (column == Sectors || column == Wavefronts)
        return whole(traffic.actual, wastedShare);
    return {ratioText(traffic.actual, traffic.requests) + " / " + ratioText(traffic.ideal, traffic.requests),
            ratio(traffic.actual, traffic.requests), wastedShare};
}

ReportTable profileTable(const Run& run) {
    SourceFiles files(run.input.unsavedFiles);
    return profileTable(*run.profile(), run.build->sourcePath,
                        [&](const fs::path& file) { return linesOfFile(*run.build, files, file); });
}

ReportTable profileTable(const Profile& profile, const fs::path& source, const LinesOfFile& linesOf) {
    using enum ProfileColumn;
    static constexpr std::array figures{Instructions, Lanes, Sectors, IdealSectors, Wavefronts, IdealWavefronts};
    ReportTable table{{{"Line", true}}};
    for (const ProfileColumn column : figures)
        table.columns.push_back(headingOf(column));
    table.columns.push_back({"Source"});
    const auto addRow = [&](std::string label, const Counts& counts, std::string text) {
        TableRow& row = table.rows.emplace_back(TableRow{std::move(label)});
        for (const ProfileColumn column : figures)
            row.push_back(cellOf(counts, column).text);
        row.push_back(std::move(text));
    };
    fs::path file;
    std::vector<std::string_view> texts;
    for (const LineProfile& line : profile.lines) {
        if (std::exchange(file, line.file) != line.file)
            texts = linesOf(file);
        const std::string prefix = file == source ? "" : file.filename().string() + ':';
        const bool hasText = line.line > 0 && line.line <= std::ssize(texts);
        addRow(file.empty() ? "none" : prefix + std::to_string(line.line), line.counts,
               hasText ? shortened(shownText(trim(texts[line.line - 1]))) : "");
    }
    addRow("Total", profile.total(), {});
    return table;
}

std::string compareWithIdeal(const Traffic& traffic) {
    if (traffic.requests == 0)
        return "not used";
    if (isWasteful(traffic))
        return ratioText(traffic.actual, traffic.ideal) + "× the ideal";
    return traffic.actual > traffic.ideal ? "close to the ideal" : "equal to the ideal";
}

std::string describeCounts(const Counts& counts, const Counts& total) {
    std::string text =
        fmt::format("{}, {} of all\n{} of 32 lanes active", counted(counts.instructions, "warp instruction"),
                    shareText(counts, total), ratioText(counts.activeLanes, counts.instructions));
    for (const auto& [space, spaceName] : enumNames(MemorySpace{})) {
        for (const auto& [kind, kindName] : enumNames(AccessKind{})) {
            if (const Traffic& traffic = counts.traffic(space, kind); traffic.requests > 0)
                text += fmt::format("\n{}: {} {} each, ideal {}",
                                    counted(traffic.requests, fmt::format("{} {}", spaceName, kindName)),
                                    ratioText(traffic.actual, traffic.requests),
                                    space == MemorySpace::Global ? "sectors" : "wavefronts",
                                    ratioText(traffic.ideal, traffic.requests));
        }
    }
    return text;
}

const LineProfile* mostWastefulLine(const Profile& profile) {
    const auto worst = std::ranges::max_element(profile.lines, {}, [](const LineProfile& line) {
        return std::tuple(excessOf(line.counts), allTraffic(line.counts).actual, line.counts.instructions);
    });
    return worst != profile.lines.end() ? &*worst : nullptr;
}

std::vector<LineCost> costsOf(const Profile& profile) {
    std::uint64_t mostInstructions = 0;
    std::uint64_t mostExcess = 0;
    for (const LineProfile& line : profile.lines) {
        mostInstructions = std::max(mostInstructions, line.counts.instructions);
        mostExcess = std::max(mostExcess, excessOf(line.counts));
    }
    const Counts total = profile.total();
    std::vector<LineCost> costs;
    for (const LineProfile& line : profile.lines) {
        const Counts& counts = line.counts;
        const Traffic global = counts.traffic(MemorySpace::Global);
        const Traffic shared = counts.traffic(MemorySpace::Shared);
        const Traffic& worse =
            ratio(shared.actual, shared.ideal) > ratio(global.actual, global.ideal) ? shared : global;
        if (isWasteful(worse))
            costs.push_back({ratio(excessOf(counts), mostExcess), true, ratioText(worse.actual, worse.ideal) + "×"});
        else
            costs.push_back({ratio(counts.instructions, mostInstructions), false, shareText(counts, total)});
    }
    return costs;
}

} // namespace kp
