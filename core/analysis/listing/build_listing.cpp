#include "core/analysis/listing/build_listing.h"

#include "core/base/error.h"

#include <algorithm>
#include <future>

namespace kp {
namespace {

std::shared_ptr<const Listing> kernelIn(const Listing& module, std::string_view symbol) {
    return std::make_shared<const Listing>(listingOfKernel(module, symbol));
}

} // namespace

bool ListingRequest::operator==(const ListingRequest& other) const {
    const auto idOf = [](const std::shared_ptr<const Build>& each) { return each ? each->id : std::string(); };
    return idOf(build) == idOf(other.build) && idOf(baseline) == idOf(other.baseline) && symbol == other.symbol;
}

ComparedListing BuildLister::list(const ListingRequest& request, const std::stop_token& stop) {
    const Build* baseline = request.baseline.get();
    if (baseline != nullptr && !hasCodeIn(*baseline, m_language))
        baseline = nullptr;
    Module module = recall(*request.build);
    Module former = baseline != nullptr ? recall(*baseline) : nullptr;

    // While the user types, the build before this one was often cancelled before it had been disassembled.
    std::future<Module> reading;
    if (baseline != nullptr && !former && baseline->id != request.build->id)
        reading = std::async(std::launch::async, [&] { return read(*baseline, stop); });
    if (!module)
        module = read(*request.build, stop);
    remember(*request.build, module);
    try {
        former = reading.valid() ? reading.get() : baseline != nullptr ? recall(*baseline) : nullptr;
    } catch (const Error&) { // This build is worth seeing without the comparison.
        if (stop.stop_requested())
            throw;
    }
    if (former)
        remember(*baseline, former);

    ComparedListing result{.listing = module, .former = former};
    if (module->find(request.symbol) != nullptr) {
        result.listing = kernelIn(*module, request.symbol);
        if (former)
            result.former = kernelIn(*former, formerSymbol(*former, *module, request.symbol));
    }
    if (former)
        result.diff = diffListings(*result.former, *result.listing, stop);
    return result;
}

BuildLister::Module BuildLister::read(const Build& build, const std::stop_token& stop) const {
    return m_language == AssemblyLanguage::Ptx ? std::make_shared<const Listing>(readPtxListing(build.ptx))
                                               : disassembleWithLines(m_environment, build.cubin, stop);
}

BuildLister::Module BuildLister::recall(const Build& build) const {
    const auto found =
        std::find_if(m_recent.begin(), m_recent.end(), [&](const auto& each) { return each.first == build.id; });
    return found != m_recent.end() ? found->second : nullptr;
}

void BuildLister::remember(const Build& build, const Module& module) {
    constexpr std::size_t mostRemembered = 4;
    std::erase_if(m_recent, [&](const auto& each) { return each.first == build.id; });
    m_recent.emplace_back(build.id, module);
    if (m_recent.size() > mostRemembered)
        m_recent.pop_front();
}

bool hasCodeIn(const Build& build, AssemblyLanguage language) {
    return language == AssemblyLanguage::Ptx ? !build.ptx.empty() : !build.cubin.empty();
}

std::vector<int> followLines(const Listing& before, const ListingDiff& diff) {
    std::vector<int> lines(before.lines.size(), ListingDiff::noLine);
    for (int line = 0; line < std::ssize(diff.formerLines); ++line) {
        if (diff.formerLines[line] != ListingDiff::noLine)
            lines[diff.formerLines[line]] = line;
    }
    int last = 0;
    for (int& line : lines)
        last = line = line == ListingDiff::noLine ? last : line;
    return lines;
}

} // namespace kp
