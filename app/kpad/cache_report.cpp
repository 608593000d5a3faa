#include "app/kpad/cache_report.h"

#include "app/kpad/build_step.h"
#include "app/kpad/inspect_report.h"
#include "core/base/text.h"
#include "core/base/this_process.h"
#include "core/base/unicode.h"
#include "core/base/units.h"
#include "core/cache/usage.h"

#include <deque>
#include <future>

namespace kp::cli {
namespace {

using Row = std::vector<std::string>;

constexpr std::array tableHeads{"ID", "TOOL", "STATE", "TARGET", "REGS", "SIZE", "USED", "SOURCE", "KERNELS"};

/// By hand, since building a Json for each item would take as long as the scan does.
void appendItemJson(const CacheItem& item, std::string& text) {
    const auto addText = [&](std::string_view start, std::string_view value) {
        appendJsonString(value, text.append(start));
    };
    const auto addNumber = [&](std::string_view start, auto value) {
        text.append(start).append(fmt::format_int(value).c_str());
    };
    const std::string& folder = item.root->folder.native();
    addText(R"({"id": )", item.id);
    addText(R"(, "tool": )", nameOf(item.tool));
    addText(R"(, "path": )", folder + (folder.ends_with('/') ? "" : "/") + item.relativePath);
    addNumber(R"(, "bytes": )", item.bytes);
    addText(R"(, "arch": )", item.target);
    text += R"(, "kernels": [)";
    for (const std::string& kernel : item.kernels)
        addText(&kernel == item.kernels.data() ? "" : ", ", kernel);
    addText(R"(], "state": )", nameOf(item.state));
    addText(R"(, "problem": )", item.problem);
    addText(R"(, "source": )", item.sourceName);
    addNumber(R"(, "last_used": )", item.lastUsedAt);
    text.append(R"(, "registers": )").append(item.registers == 0 ? "null" : fmt::format_int(item.registers).c_str());
    text.append(R"(, "pinned": )").append(item.isPinned ? "true" : "false") += '}';
}

/// Reuses the row.
void fillRow(const CacheItem& item, std::int64_t now, Row& row) {
    constexpr std::size_t idDigitsShown = 12;
    constexpr std::size_t longestSource = 40; // One long name must not widen every row.
    const std::string_view source = fileNameOf(item.sourceName);
    row.resize(tableHeads.size());
    auto cell = row.begin();
    (cell++)->assign(item.id, 0, idDigitsShown);
    (cell++)->assign(nameOf(item.tool));
    (cell++)->assign(nameOf(item.state)).append(item.isPinned ? ", pinned" : "");
    (cell++)->assign(item.target);
    (cell++)->assign(item.registers == 0 ? "" : std::to_string(item.registers));
    (cell++)->assign(formatBytes(item.bytes));
    (cell++)->assign(formatAge(std::chrono::seconds(now - item.lastUsedAt)));
    const bool isLong = source.size() > longestSource;
    (cell++)->assign(source.substr(0, isLong ? longestSource - 3 : longestSource)).append(isLong ? "..." : "");
    cell->assign(item.state == EntryState::Damaged ? item.problem : join(item.kernels, ", "));
}

using ItemBlock = std::span<const CacheItem* const>;

/// Makes something of each few thousand items, on every core, and uses those in order on this thread.
template <typename Make, typename Use>
void forEachBlock(ItemBlock items, Make make, Use use) {
    constexpr std::size_t blockItems = 2'000;
    const std::size_t mostAhead = std::min(usableCores(), 8U);
    const auto policy = items.size() > blockItems ? std::launch::async | std::launch::deferred : std::launch::deferred;
    std::deque<std::future<std::invoke_result_t<Make, ItemBlock>>> made;
    while (!items.empty() || !made.empty()) {
        if (!items.empty() && made.size() <= mostAhead) {
            const ItemBlock block = items.first(std::min(blockItems, items.size()));
            made.push_back(std::async(policy, make, block));
            items = items.subspan(block.size());
        } else {
            use(made.front().get());
            made.pop_front();
        }
    }
}

/// The cell of each column with the most characters. The last column is not padded, and is left out.
Row widestCellsOf(ItemBlock items, std::int64_t now) {
    Row widest(tableHeads.size() - 1);
    std::vector<std::size_t> widths(widest.size());
    Row row;
    for (const CacheItem* item : items) {
        fillRow(*item, now, row);
        for (std::size_t column = 0; column < widest.size(); ++column) {
            if (row[column].size() > widths[column] && characterCount(row[column]) > widths[column])
                widths[column] = characterCount(widest[column] = row[column]);
        }
    }
    return widest;
}

void printTable(const ItemSelection& items, const Report& report) {
    const std::int64_t now = secondsSinceEpoch();
    const Row heads(tableHeads.begin(), tableHeads.end());
    TableLayout layout("llllrr");
    layout.fit(heads);
    forEachBlock(
        items, [now](ItemBlock block) { return widestCellsOf(block, now); }, [&](const Row& row) { layout.fit(row); });
    report.print(layout.line(heads));
    const auto linesOf = [&](ItemBlock block) {
        std::string lines;
        Row row;
        for (const CacheItem* item : block) {
            fillRow(*item, now, row);
            lines.append(lines.empty() ? "" : "\n").append(layout.line(row));
        }
        return lines;
    };
    forEachBlock(items, linesOf, [&](const std::string& lines) { report.print(lines); });
}

/// One of the lists of `stats`.
class Breakdown {
public:
    Breakdown(const char* field, const char* key, const char* title, Report& report, std::vector<Row>& rows)
        : m_field(field), m_key(key), m_title(title), m_report(report), m_rows(rows) {
        report[field] = Json::array();
    }

    void add(std::string_view name, std::string_view label, const Amount& totals) {
        m_report[m_field].push_back({{m_key, name}, {"count", totals.entries}, {"bytes", totals.bytes}});
        if (totals.entries > 0) {
            m_rows.push_back({std::exchange(m_title, ""), std::string(label), groupDigits(totals.entries),
                              formatBytes(totals.bytes)});
        }
    }

private:
    const char* m_field;
    const char* m_key;
    const char* m_title;
    Report& m_report;
    std::vector<Row>& m_rows;
};

void reportBreakdowns(const CacheSummary& summary, Report& report) {
    std::vector<Row> rows;
    Breakdown tools("tools", "tool", "By tool", report, rows);
    for (const auto& [tool, totals] : summary.byTool)
        tools.add(nameOf(tool), titleOf(tool), totals);
    Breakdown targets("targets", "arch", "By target", report, rows);
    for (const auto& [target, totals] : summary.byTarget)
        targets.add(target, target, totals);
    Breakdown ages("ages", "age", "Last used", report, rows);
    for (std::size_t band = 0; band < ageBands.size(); ++band) {
        const std::string_view name = ageBands.at(band).name;
        ages.add(name, band + 1 < ageBands.size() ? fmt::format("within a {}", name) : "earlier",
                 summary.byAge.at(band));
    }
    if (!rows.empty())
        report.print('\n' + formatTable(rows, "llrr") + '\n');
}

void reportUsage(std::span<const fs::path> ownRoots, Report& report) {
    CacheUsage sum;
    for (const fs::path& root : ownRoots) {
        const CacheUsage usage = readUsage(root);
        sum = {sum.hits + usage.hits, sum.misses + usage.misses, sum.millisecondsSaved + usage.millisecondsSaved,
               sum.evictions + usage.evictions};
    }
    const std::uint64_t builds = sum.hits + sum.misses;
    const double rate = static_cast<double>(sum.hits) / static_cast<double>(std::max<std::uint64_t>(builds, 1));
    report["usage"] = {{"hits", sum.hits},
                       {"misses", sum.misses},
                       {"hit_rate", builds > 0 ? Json(rate) : Json()},
                       {"saved_ms", sum.millisecondsSaved},
                       {"evictions", sum.evictions}};
    report.print(fmt::format("Hit rate: {:.0f}% ({}, {})", 100 * rate, counted(sum.hits, "hit"),
                             counted(sum.misses, "miss", "misses")));
    report.print("Compile time saved: " + (sum.hits > 0 ? formatMilliseconds(sum.millisecondsSaved) : "none"));
    report.print("Evicted: " + counted(sum.evictions, "entry", "entries"));
}

void printSection(std::string_view title, std::string_view text, const Report& report) {
    if (!trim(text).empty())
        report.print(fmt::format("\n{}\n{}", singleLine(title), text));
}

std::string indented(std::string_view text) {
    return "  " + replaceAll(replaceAll(text.substr(0, text.find_last_not_of('\n') + 1), "\r\n", "\n"), "\n", "\n  ");
}

Json reportBuildInputs(const CacheItem& item, const Build& build, const Report& report) {
    const EntryHead head = readEntry(item.path()).head;
    Json key = Json::array();
    std::vector<std::vector<std::string>> rows;
    for (const KeyField& field : head.key) {
        key.push_back({{"label", field.label}, {"value", field.value}});
        rows.push_back({field.label, field.value});
    }
    printSection("Key", indented(formatTable(rows)), report);
    printSection("Log", indented(build.log), report);
    Json headers = Json::array();
    for (const Dependency& dependency : head.dependencies) {
        if (dependency.isText())
            headers.push_back({{"path", dependency.path}, {"sha256", dependency.hash}});
    }
    return {{"compiler", build.compiler},
            {"created", head.summary.createdAt},
            {"compile_ms", build.compileMilliseconds},
            {"key", key},
            {"headers", headers},
            {"log", build.log}};
}

} // namespace

std::string describeTotals(const Amount& totals) {
    return fmt::format("{}, {}", counted(totals.entries, "entry", "entries"), formatBytes(totals.bytes));
}

Amount totalsOf(const ItemSelection& items) {
    Amount totals;
    for (const CacheItem* item : items)
        totals.add(item->bytes);
    return totals;
}

Json itemJson(const CacheItem& item) {
    std::string text;
    appendItemJson(item, text);
    return Json::parse(text);
}

void reportItems(const ItemSelection& items, Report& report) {
    if (report.isJson())
        report.streamList("entries", items.size(),
                          [&](std::size_t index, std::string& text) { appendItemJson(*items[index], text); });
    else if (!items.empty())
        printTable(items, report);
}

void reportStats(const ItemSelection& items, std::span<const CacheRoot> roots, Report& report) {
    const CacheSummary summary = summarise(items, secondsSinceEpoch());
    report["roots"] = Json::array();
    std::vector<fs::path> ownRoots;
    for (const CacheRoot& root : roots) {
        report["roots"].push_back(root.folder.string());
        report.print(singleLine(root.folder.string()));
        if (isOwnCache(root))
            ownRoots.push_back(root.folder);
    }
    report["count"] = summary.all.entries;
    report["bytes"] = summary.all.bytes;
    report["stale"] = summary.stale;
    report["damaged"] = summary.damaged;
    report["pinned"] = summary.pinned;
    report.print(fmt::format("{} ({} stale, {} damaged, {} pinned)", describeTotals(summary.all),
                             groupDigits(summary.stale), groupDigits(summary.damaged), groupDigits(summary.pinned)));
    reportBreakdowns(summary, report);
    report["usage"] = nullptr;
    report["budget"] = nullptr;
    if (!ownRoots.empty() && summary.byTool.size() > summary.byTool.count(Tool::Kernelpad))
        report.print("Of Kernelpad's own cache:");
    if (!ownRoots.empty())
        reportUsage(ownRoots, report);
    if (ownRoots.size() == 1)
        reportBudget(readBudget(ownRoots.front()), report);
}

void reportBudget(const CacheBudget& budget, Report& report) {
    report["budget"] = {{"bytes", budget.bytes}, {"entries", budget.entries}};
    report.print(
        fmt::format("Budget: {}, {}", budget.bytes == 0 ? "any size" : formatBytes(budget.bytes),
                    budget.entries == 0 ? "any number of entries" : counted(budget.entries, "entry", "entries")));
}

void reportDetails(const Environment& environment, const CacheItem& item, Report& report) {
    report["entry"] = itemJson(item);
    const Inspection inspection = inspectItem(environment, item);
    printInspection(inspection, report);
    report.print(fmt::format("\nThe entry takes {}, and was last used {}.{}", formatBytes(item.bytes),
                             formatAge(std::chrono::seconds(secondsSinceEpoch() - item.lastUsedAt)),
                             item.isPinned ? " It is pinned." : ""));

    Json& described = report["entry"];
    Report inspected(true);
    addInspectionFields(inspection, inspected);
    for (const char* field : {"files", "facts", "images", "includes"})
        described[field] = std::move(inspected[field]);
    described["signatures"] =
        inspection.images.empty() ? Json::array() : kernelsJson(inspection.images.front().kernels);
    if (inspection.build)
        described.update(reportBuildInputs(item, *inspection.build, report));
    described["sources"] = Json::array();
    for (const NamedContents& source : inspection.sources) {
        // Triton keeps each stage of its compile, and the later ones run to thousands of lines.
        const std::string outline = counted(splitLines(source.text).size(), "line") + ", which --json gives";
        printSection("Source: " + source.name, indented(described["sources"].empty() ? source.text : outline), report);
        described["sources"].push_back({{"name", source.name}, {"text", source.text}});
    }
    if (item.state == EntryState::Damaged)
        report.fail(ExitStatus::KernelAtFault, "The entry is damaged. " + singleLine(item.problem));
    else if (!inspection.problem.empty())
        Report::tell(singleLine(inspection.problem));
}

} // namespace kp::cli
