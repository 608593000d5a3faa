#include "core/predict/launch_model.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/device/launch_limits.h"
#include "core/predict/sass/emulator.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace kp::predict {

namespace {

constexpr std::uint64_t leastSampled = 4;
constexpr std::uint64_t mostSampled = 256;

/// The fractions of a sequence that is evenly spread however early it ends. It starts short of the middle, where the
/// last of two rows of blocks begins.
double spreadFraction(std::uint64_t index) {
    return std::fmod(0.45 + static_cast<double>(index) * (std::numbers::phi - 1), 1.0);
}

/// L1 and shared memory together.
std::uint64_t dataCacheBytesOf(const Architecture& architecture) {
    return architecture.sharedBytes + (architecture.capability < 80 ? 32U : 28U) * 1024;
}

} // namespace

LaunchModel::LaunchModel(const sass::MachineCode& code, const KernelLaunch& launch, const KernelResources& resources,
                         sass::DeviceImage& image, const GpuProfile& gpu, L2State l2, std::uint64_t work,
                         const std::stop_token& stop)
    : m_gpu(gpu), m_costs(costsOf(code, gpu)), m_lines(code.lines.size()), m_blocksInGrid(launch.grid.volume()),
      m_work(work), m_occupancy(occupancyOf({architectureOf(gpu.capability),
                                             resources,
                                             {launch.block, launch.sharedBytes},
                                             launch.traits.maxBlock,
                                             launch.traits.requiredBlock})) {
    DeviceInfo device = simulatorFor(gpu.capability, gpu.multiprocessors);
    device.name = gpu.name;
    checkLaunchByArchitecture(launch, device, resources, false);
    if (m_occupancy.blocks == 0)
        throw badInput("The {} cannot run this launch. 'kpad occupancy --arch sm_{}' says why.", gpu.name,
                       gpu.capability);
    sass::Emulator emulator(code, launch, resources, image);
    std::set<std::uint64_t> taken;
    std::uint64_t spent = 0;
    // One long block at the grid's edge would mislead, so the first few may take more than their share.
    const auto canAffordAnother = [&] {
        return spent + static_cast<std::uint64_t>(m_meanWork) <= (taken.size() < leastSampled ? 2 * work : work);
    };
    for (std::uint64_t index = 0; taken.size() < std::min(m_blocksInGrid, mostSampled) && canAffordAnother(); ++index) {
        const auto number = static_cast<std::uint64_t>(spreadFraction(index) * static_cast<double>(m_blocksInGrid));
        if (!taken.insert(number).second)
            continue;
        spent += m_sample.emplace_back(emulator.run(number, limits::predictedBlockInstructions, stop)).work();
        m_meanWork = static_cast<double>(spent) / static_cast<double>(m_sample.size());
    }
    m_traffic = estimateTraffic(m_sample, m_blocksInGrid, m_costs, image.arrays(), gpu, l2);
    std::ranges::stable_sort(m_sample, {}, &sass::BlockIssues::work);
    // Work that only one block does is mostly the first's or the last's. They would skew the sample, so they stay
    // apart.
    for (const std::uint64_t number : {std::uint64_t{0}, m_blocksInGrid - 1}) {
        if (8 * m_meanWork > static_cast<double>(work) || !taken.insert(number).second)
            continue;
        sass::BlockIssues block = emulator.run(number, limits::predictedBlockInstructions, stop);
        if (block.work() > longestBlock().work())
            m_outlier = std::move(block);
    }
    m_skipped = emulator.skipped();
    if (taken.size() < m_blocksInGrid) {
        for (const std::uint32_t line : emulator.loopsNotReached())
            m_skipped.insert(fmt::format("the loop on line {}, which no sampled block ran", code.lines[line].line));
    }
}

/// They stand for the sample in their work, and come in a mixed order.
Assignment LaunchModel::assignment(std::uint64_t blocks) const {
    const std::uint64_t ofEach = (m_blocksInGrid + m_gpu.multiprocessors - 1) / m_gpu.multiprocessors;
    const auto resident = static_cast<std::uint32_t>(std::min<std::uint64_t>(m_occupancy.blocks, blocks));
    Assignment work{m_gpu,
                    m_costs,
                    m_traffic,
                    {},
                    resident,
                    dataCacheBytesOf(architectureOf(m_gpu.capability)) -
                        std::uint64_t{m_occupancy.blocks} * m_occupancy.allocatedSharedBytes,
                    static_cast<double>(m_blocksInGrid) / static_cast<double>(ofEach),
                    std::min(1.0, static_cast<double>(m_work) / m_meanWork / static_cast<double>(blocks)),
                    m_lines};
    std::vector<std::uint64_t> order(blocks);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, spreadFraction);
    for (const std::uint64_t rank : order)
        work.blocks.push_back(&m_sample[(2 * rank + 1) * m_sample.size() / (2 * blocks)]);
    return work;
}

LaunchModel::Estimate LaunchModel::estimate(const Mending& mending, const std::stop_token& stop) const {
    // The busiest multiprocessor's blocks are followed for a few waves, which end as its real ones do. The waves that
    // are left out take as long as those in the middle.
    const std::uint64_t all = (m_blocksInGrid + m_gpu.multiprocessors - 1) / m_gpu.multiprocessors;
    const std::uint64_t wave = m_occupancy.blocks;
    const auto affordable = static_cast<std::uint64_t>(static_cast<double>(m_work) / m_meanWork);
    const std::uint64_t waves =
        std::max<std::uint64_t>(std::min(affordable, std::max(mostSampled, 8 * wave)) / wave, 2);
    const std::uint64_t followed = std::min(all, waves * wave + all % wave);
    Assignment work = assignment(followed);
    work.mending = mending;
    Estimate result{.course = follow(work, stop)};
    const std::vector<double>& starts = result.course.blockStarts;
    result.cycles = result.course.cycles;
    if (followed < all) {
        const std::uint64_t middle = (waves > 3 ? waves - 2 : waves - 1) * wave;
        const auto meanStart = [&](std::uint64_t end) {
            const auto last = starts.begin() + static_cast<std::ptrdiff_t>(end);
            return std::reduce(last - static_cast<std::ptrdiff_t>(wave), last) / static_cast<double>(wave);
        };
        double ofBlock = (meanStart(followed) - meanStart(followed - middle)) / static_cast<double>(middle);
        ofBlock = std::max(ofBlock, std::ranges::max(result.course.busy) / static_cast<double>(followed));
        result.cycles += ofBlock * static_cast<double>(all - followed);
    }
    result.cycles /= work.share;
    if (all <= wave && all > 1) // No later block evens out what the busiest one happens to get.
        result.cycles *= 1 + unevenness() / std::sqrt(static_cast<double>(all));
    const auto longestWork = static_cast<double>(longestBlock().work());
    if (longestWork > (all == 1 ? 1.1 : 2) * m_meanWork && (m_outlier || followed < m_sample.size())) {
        Assignment longest = assignment(1);
        longest.blocks = {&longestBlock()};
        longest.mending = mending;
        longest.share = std::min(1.0, static_cast<double>(m_work) / longestWork);
        const Course alone = follow(longest, stop);
        if (alone.cycles / longest.share > result.cycles) {
            result.waitsForOneBlock = longestWork > 2 * m_meanWork;
            result.cycles = alone.cycles / longest.share;
            result.course.lineCycles = alone.lineCycles;
        }
    }
    if (m_traffic.atomicCycles > result.cycles) {
        std::vector<double>& lines = result.course.lineCycles;
        lines.at(m_traffic.atomicLine) +=
            std::reduce(lines.begin(), lines.end()) * (m_traffic.atomicCycles / result.cycles - 1);
        result.cycles = m_traffic.atomicCycles;
    }
    for (std::size_t index = 0; index < result.use.size(); ++index)
        result.use.at(index) = result.course.busy.at(index) / work.share * static_cast<double>(all) /
                               static_cast<double>(followed) / result.cycles;
    return result;
}

std::vector<Mending> LaunchModel::mendingsWorthTrying() const {
    std::map<std::pair<Mending::Kind, std::uint32_t>, double> waste;
    double total = 0;
    for (const sass::WarpTrace& warp : m_sample[m_sample.size() / 2].warps) {
        auto request = warp.requests.begin();
        for (const sass::Issue issue : warp.issues) {
            const StepCost& cost = m_costs[issue.instruction];
            if (!issue.hasLanes || !makesRequest(cost))
                continue;
            const unsigned sectors = warp.sectorsOf(*request);
            total += request->wavefronts;
            if (request->array == sass::Request::sharedArray)
                waste[{Mending::Kind::NoConflicts, cost.line}] += request->wavefronts - request->idealWavefronts;
            else if (request->isGlobal() && sectors >= 2U * request->idealSectors)
                waste[{Mending::Kind::Coalesced, cost.line}] += sectors - request->idealSectors;
            ++request;
        }
    }
    std::vector<std::pair<double, Mending>> ranked;
    for (const auto& [key, wasted] : waste) {
        if (wasted > total / 20 && key.second != 0)
            ranked.emplace_back(wasted, Mending{key.first, {key.second}});
    }
    std::ranges::stable_sort(ranked, std::greater(), &std::pair<double, Mending>::first);
    std::vector<Mending> mendings;
    for (const auto& [wasted, mending] : ranked) {
        if (const auto same = std::ranges::find(mendings, mending.kind, &Mending::kind); same != mendings.end())
            same->lines.push_back(mending.lines.front());
        else
            mendings.push_back(mending);
    }
    if (mendings.size() == 1 && ranked.size() > 1)
        mendings.push_back(ranked.front().second);
    return mendings;
}

double LaunchModel::samplingError() const {
    const auto count = static_cast<double>(m_sample.size());
    constexpr double assumedUnevenness = 0.2; // Too few blocks cannot show how much they differ.
    const double spread = m_sample.size() < leastSampled ? std::max(unevenness(), assumedUnevenness) : unevenness();
    return spread * std::sqrt(1 / count - 1 / static_cast<double>(m_blocksInGrid));
}

double LaunchModel::unevenness() const {
    double squares = 0;
    for (const sass::BlockIssues& block : m_sample)
        squares += std::pow(static_cast<double>(block.work()) / m_meanWork - 1, 2);
    return std::sqrt(squares / static_cast<double>(m_sample.size()));
}

} // namespace kp::predict
