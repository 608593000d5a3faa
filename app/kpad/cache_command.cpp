#include "app/kpad/build_step.h"
#include "app/kpad/cache_report.h"
#include "app/kpad/commands.h"
#include "core/analysis/inspect/inspection.h"
#include "core/base/text.h"
#include "core/base/this_process.h"
#include "core/base/units.h"
#include "core/base/user_folders.h"
#include "core/cache/purge.h"
#include "core/cache/scan.h"
#include "core/cache/usage.h"

#include <iostream>

namespace kp::cli {
namespace {

using enum CacheCommand::Action;

std::optional<Tool> toolOf(const CacheCommand& command) {
    if (!command.tool)
        return std::nullopt;
    const Tool tool = parseChoice<Tool>("--tool", toLower(*command.tool));
    if (tool != Tool::Kernelpad && command.roots.empty() && !command.coversAllTools)
        throw badInput("--tool needs --all-tools, to choose among the caches, or --root, to say whose that folder is.");
    return tool;
}

std::vector<CacheRoot> rootsOf(const CacheCommand& command) {
    const std::optional<Tool> tool = toolOf(command);
    std::vector<CacheRoot> roots;
    const auto add = [&](const CacheRoot& root) {
        std::error_code ignored;
        const auto isSame = [&](const CacheRoot& each) { return fs::equivalent(each.folder, root.folder, ignored); };
        if (std::none_of(roots.begin(), roots.end(), isSame))
            roots.push_back(root);
    };
    for (const std::string& folder : command.roots)
        add(rootAt(folder, tool, cacheFolder()));
    for (const CacheRoot& root : command.coversAllTools ? findCacheRoots(cacheFolder()) : std::vector<CacheRoot>())
        add(root);
    if (roots.empty())
        add({cacheFolder(), Tool::Kernelpad});
    return roots;
}

CacheFilter filterOf(const CacheCommand& command) {
    CacheFilter filter{.name = command.name, .tool = command.coversAllTools ? toolOf(command) : std::nullopt};
    if (command.target)
        filter.target = Target::parse(*command.target).name();
    if (command.olderThan)
        filter.unusedFor = parseAge(*command.olderThan);
    if (command.state)
        filter.state = parseChoice<EntryState>("--state", *command.state);
    if (command.wantsDuplicates)
        filter.leastCopy = command.action == Purge ? CopyKind::Extra : CopyKind::LatestUsed;
    return filter;
}

void verify(ItemSelection items, Report& report) {
    const std::size_t checked = items.size();
    std::erase_if(items, [](const CacheItem* item) { return item->state != EntryState::Damaged; });
    reportItems(items, report);
    report["checked"] = checked;
    report.print(fmt::format("Checked {}: {} damaged.", counted(checked, "entry", "entries"), items.size()));
    if (!items.empty()) {
        report.fail(ExitStatus::KernelAtFault,
                    "There are damaged entries. 'purge --state damaged', in place of 'verify', removes them. A pinned "
                    "one needs 'unpin' first, and a ComputeCache goes only whole, with 'purge --all'.");
    }
}

bool isAgreed(const Amount& totals) {
    if (!canAskUser())
        throw badInput("This would remove {}. There is no terminal to ask on, so add --yes.", describeTotals(totals));
    std::cerr << fmt::format("Remove {}? [y/N] ", describeTotals(totals));
    std::string answer;
    std::getline(std::cin, answer);
    return toLower(trim(answer)) == "y" || toLower(trim(answer)) == "yes";
}

void preview(const PurgePlan& plan, bool isDryRun, Report& report) {
    reportItems(plan.items, report);
    report["dry_run"] = isDryRun;
    report["count"] = plan.items.size();
    report["bytes"] = plan.amounts.all.bytes;
    report["kept"] = plan.kept;
    report["warnings"] = plan.warnings;
    report["failures"] = Json::array();
    report["removed"] = 0;
    report["removed_bytes"] = 0;
    for (const std::string& sentence : plan.kept)
        Report::tell(singleLine(sentence));
    for (const std::string& sentence : plan.warnings)
        Report::tell("Warning: " + singleLine(sentence));
    const std::string totals = describeTotals(plan.amounts.all);
    const std::string line = fmt::format(fmt::runtime(isDryRun ? "Would remove {}." : "To remove: {}."), totals);
    if (report.isJson())
        Report::tell(line);
    report.print(line);
}

void purgeChosen(const CacheCommand& command, const ScannedCaches& listing, const ItemSelection& chosen,
                 Report& report) {
    PurgePlan plan =
        planPurge(selectAll(listing.items), chosen, command.ids.empty() ? Chosen::InBulk : Chosen::OneByOne);
    if (std::string advice = adviseRoots(chosen); !advice.empty())
        plan.kept.push_back(std::move(advice));
    preview(plan, command.isDryRun, report);
    if (command.isDryRun)
        return;
    if (!command.isConfirmed && !plan.items.empty() && !isAgreed(plan.amounts.all))
        return report.print("Nothing was removed.");

    const PurgeOutcome outcome = purge(plan);
    const Amount& own = plan.amounts.byTool.at(static_cast<std::size_t>(Tool::Kernelpad));
    for (const CacheRoot& root : listing.roots) { // A purge of our entries has swept already.
        if (isOwnCache(root) && own.entries == 0)
            sweepCache(root.folder);
    }
    report["removed"] = outcome.removed;
    report["removed_bytes"] = outcome.bytes;
    report["failures"] = outcome.failures;
    report.print(fmt::format("Removed {}.", describeTotals({outcome.removed, outcome.bytes})));
    for (const std::string& failure : outcome.failures)
        Report::tell(singleLine(failure));
    if (!outcome.failures.empty())
        report.fail(ExitStatus::Missing, "Not everything could be removed.");
}

/// With --root, --tool says whose the folder is. Where the contents say otherwise, the user has the wrong folder.
void requireNamedTool(const CacheCommand& command, const ItemSelection& chosen) {
    const std::optional<Tool> tool = toolOf(command);
    for (const CacheItem* item : chosen) {
        if (tool && item->tool != tool && item->tool != Tool::Loose) {
            throw badInput("{} is an entry of {}, not of {}, so nothing is purged.", item->path().string(),
                           titleOf(item->tool), titleOf(*tool));
        }
    }
}

void pin(const ItemSelection& items, bool isPinned, Report& report) {
    std::vector<CacheItem> changed;
    for (const CacheItem* item : items) {
        if (item->tool != Tool::Kernelpad)
            throw badInput("Only Kernelpad's own entries can be pinned, and {} is not one.", item->id);
        changed.emplace_back(*item).isPinned = isPinned;
    }
    for (const CacheItem& item : changed)
        setPinned(item, isPinned);
    reportItems(selectAll(changed), report);
    report.print(fmt::format("{} {}.", isPinned ? "Pinned" : "Unpinned", describeTotals(totalsOf(items))));
}

void exportItem(const CacheItem& item, const fs::path& file, Report& report) {
    const bool isPtx = wantsPtx(file);
    const Inspection inspection = inspectItem(Environment::detect(), item);
    if (item.state == EntryState::Damaged)
        return report.fail(ExitStatus::KernelAtFault, "The entry is damaged. " + singleLine(item.problem));
    std::vector<const BinaryImage*> images; // One for each target.
    for (const BinaryImage& image : inspection.images) {
        const auto targetOf = [](const BinaryImage& each) { return replaceAll(each.target, "compute_", "sm_"); };
        const auto isSameTarget = [&](const BinaryImage* each) { return targetOf(*each) == targetOf(image); };
        if ((isPtx ? !image.ptx.empty() : !image.cubin.empty()) &&
            std::none_of(images.begin(), images.end(), isSameTarget))
            images.push_back(&image);
    }
    if (images.empty())
        throw badInput("The entry holds no {}.", isPtx ? "PTX" : "CUBIN");
    for (const BinaryImage* image : images) {
        std::string target = image->target; // It comes from the file, and becomes part of a path.
        std::erase_if(target, [](char each) { return !isIdentifierCharacter(each); });
        fs::path output = file;
        if (images.size() > 1)
            output.replace_extension(target + file.extension().string());
        exportImage(*image, output);
        report["outputs"].push_back(output.string());
        report.print("Wrote " + output.string());
    }
}

void requireOwnCache(const CacheRoot& root) {
    std::error_code ignored;
    if (!isOwnCache(root) && !fs::is_empty(root.folder, ignored))
        throw badInput("{} is not a Kernelpad cache, and only those have a budget.", root.folder.string());
}

std::uint64_t parseWholeNumber(std::string_view option, const std::string& text) {
    const auto count = parseUnsigned(text);
    if (!count)
        throw badInput("{} must be a whole number, not {}.", option, quote(text));
    return *count;
}

void showOrSetBudget(const CacheCommand& command, std::span<const CacheRoot> roots, Report& report) {
    if (roots.size() > 1)
        throw badInput("Each cache has its own budget. Name one --root.");
    requireOwnCache(roots.front());
    const fs::path& root = roots.front().folder;
    CacheBudget budget = readBudget(root);
    if (command.budgetBytes)
        budget.bytes = parseBytes(*command.budgetBytes);
    if (command.budgetEntries)
        budget.entries = parseWholeNumber("--entries", *command.budgetEntries);
    const std::size_t evicted = command.budgetBytes || command.budgetEntries ? setBudget(root, budget) : 0;
    reportBudget(budget, report);
    report["evicted"] = evicted;
    if (evicted > 0)
        report.print(fmt::format("Evicted {}.", counted(evicted, "entry", "entries")));
}

void stats(const CacheCommand& command, const ItemSelection& items, std::span<const CacheRoot> roots, Report& report) {
    reportStats(items, roots, report);
    for (const CacheRoot& root : roots) {
        if (command.resetsUsage && isOwnCache(root))
            resetUsage(root.folder);
    }
}

} // namespace

void execute(const CacheCommand& command, Report& report) {
    const CacheCommand::Action action = command.action;
    if (action == Export)
        report["outputs"] = Json::array();
    else if (action != Show && action != Stats && action != Budget)
        report["entries"] = Json::array();
    const std::vector<CacheRoot> roots = rootsOf(command);
    if (action == Budget)
        return showOrSetBudget(command, roots, report);
    const CacheFilter filter = filterOf(command);
    const auto bytesLeft = command.downTo ? std::optional(parseBytes(*command.downTo)) : std::nullopt;
    const bool isNarrowed = filter != CacheFilter() || !command.ids.empty() || bytesLeft;
    if (action == Purge && !isNarrowed && !command.purgesAll)
        throw badInput("Say what to purge: ids, a filter such as --older-than 30d, --down-to 2GB, or --all.");

    // The process ends after this command, and freeing each item first would add a tenth to a large listing.
    static ScannedCaches& listing = *new ScannedCaches;
    listing = listCaches(roots);
    for (const std::string& notice : listing.notices)
        Report::tell(singleLine(notice));
    ItemSelection named = command.ids.empty() ? selectAll(listing.items) : findNamedItems(listing, command.ids);
    const ItemSelection chosen = selectItems(selectAll(listing.items), std::move(named), filter, secondsSinceEpoch());
    switch (action) {
    case List:
        reportItems(chosen, report);
        return report.print(describeTotals(totalsOf(chosen)));
    case Show:
        return reportDetails(Environment::detect(), *chosen.at(0), report);
    case Stats:
        return stats(command, chosen, roots, report);
    case Verify:
        return verify(chosen, report);
    case Pin:
    case Unpin:
        return pin(chosen, action == Pin, report);
    case Export:
        return exportItem(*chosen.at(0), command.output, report);
    case Budget:
    case Purge:
        break;
    }
    requireNamedTool(command, chosen);
    const auto isLoose = [](const CacheItem* item) { return item->tool == Tool::Loose; };
    if (command.ids.empty() || !std::all_of(chosen.begin(), chosen.end(), isLoose)) {
        for (const std::string& folder : command.roots) // --tool makes no cache of a folder without entries.
            requirePurgeableRoot(listing, rootAt(folder, std::nullopt, cacheFolder()));
    }
    purgeChosen(command, listing, bytesLeft ? selectDownTo(chosen, *bytesLeft) : chosen, report);
}

} // namespace kp::cli
