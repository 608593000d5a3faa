#include "core/tune/problem_sizes.h"

#include "core/compile/kernel_list.h"
#include "core/machine/run_flow.h"
#include "core/setup/guess/name_roles.h"
#include <algorithm>

namespace kp {

namespace {

struct Footprint {
    std::vector<std::uint64_t> shape;
    std::vector<Lane> lanes;
    bool operator==(const Footprint&) const = default;
};

class SizeProbe {
public:
    SizeProbe(BuildFlow& builds, const TuneSubject& subject, const Configurator& configurator,
              const std::stop_token& stop)
        : m_builds(builds), m_subject(subject), m_configurator(configurator), m_stop(stop) {}

    /// A number cannot change a type, so the subject's build will do unless `compiles`.
    Footprint of(const SweepPoint& choice, bool compiles) const {
        const Config config = configOf(m_configurator.sweeps(), choice);
        BuildInput input = m_subject.input;
        m_configurator.applyToBuild(config, input.project);
        const auto own = compiles ? m_builds.build(input, m_subject.built.target, m_stop).build : nullptr;
        Build build = own ? *own : *m_subject.built.build;
        build.options.defines = input.project.build.defines;
        const Kernel& kernel = own ? findKernel(own->kernels, input.project.kernel) : m_subject.kernel;
        m_configurator.applyToLaunch(config, kernel.name, input.project);
        LaunchSetup& setup = input.project.launches[kernel.name];
        if (!own && !setup.steps.empty()) { // They may name instances that this build lacks.
            setup.steps.clear();
            setup.check = {};
            setup.bytesMoved = setup.flops = setup.swap = "";
        }
        const std::vector<BufferSpec> buffers = planLaunch(input.project, build, kernel).plan.buffers;
        const auto largest = std::ranges::max_element(buffers, {}, &BufferSpec::bytes);
        return largest != buffers.end() ? Footprint{largest->shape, largest->element.lanes} : Footprint();
    }

private:
    BuildFlow& m_builds;
    const TuneSubject& m_subject;
    const Configurator& m_configurator;
    const std::stop_token& m_stop;
};

bool isNamedLikeSize(const Sweep& sweep) {
    const NameRole role = roleOfName(sweep.name);
    return sweep.role == SweepRole::Argument &&
           (role == NameRole::Count || role == NameRole::Width || role == NameRole::Height || role == NameRole::Depth);
}

bool resizes(const SizeProbe& probe, const Sweep& sweep, std::size_t index, SweepPoint choice) {
    const bool compiles = sweep.role != SweepRole::Block && !numberIn(sweep.values.front());
    const auto last = static_cast<std::uint32_t>(sweep.values.size() - 1);
    std::optional<Footprint> first;
    for (const std::uint32_t value : std::set{0U, last / 2, last}) {
        choice[index] = value;
        try {
            const Footprint footprint = probe.of(choice, compiles);
            if (first && *first != footprint)
                return true;
            first = footprint;
        } catch (const SetupError&) { // That candidate will fail by itself.
        }
    }
    return false;
}

SweepPoint firstThatPlans(const SizeProbe& probe, std::span<const SweepPoint> candidates) {
    const std::size_t attempts = std::min<std::size_t>(candidates.size(), 16);
    std::exception_ptr firstFailure;
    for (std::size_t attempt = 0; attempt < attempts; ++attempt) {
        const SweepPoint& choice = candidates[attempt * candidates.size() / attempts];
        try {
            probe.of(choice, false);
            return choice;
        } catch (const SetupError&) {
            firstFailure = firstFailure ? firstFailure : std::current_exception();
        }
    }
    std::rethrow_exception(firstFailure);
}

} // namespace

void findSizes(BuildFlow& builds, const TuneSubject& subject, std::span<const SweepPoint> candidates,
               Configurator& configurator, const std::stop_token& stop) {
    const SizeProbe probe(builds, subject, configurator, stop);
    const SweepPoint base = firstThatPlans(probe, candidates);
    for (std::size_t index = 0; index < base.size(); ++index) {
        const Sweep& sweep = configurator.sweeps()[index];
        if (sweep.values.size() > 1 && (isNamedLikeSize(sweep) || resizes(probe, sweep, index, base)))
            configurator.markAsSize(index);
    }
}

std::vector<SizeGroup> groupBySize(std::span<const Sweep> sweeps, std::vector<SweepPoint> candidates) {
    std::map<SweepPoint, SizeGroup> groups;
    for (SweepPoint& candidate : candidates) {
        SweepPoint key;
        Config sizes;
        for (std::size_t index = 0; index < sweeps.size(); ++index) {
            if (sweeps[index].isSize) {
                key.push_back(candidate[index]);
                sizes.push_back({sweeps[index].name, sweeps[index].values[candidate[index]]});
            }
        }
        groups.try_emplace(key, SizeGroup{sizes}).first->second.candidates.push_back(std::move(candidate));
    }
    std::vector<SizeGroup> list;
    list.reserve(groups.size());
    for (auto& group : groups)
        list.push_back(std::move(group.second));
    return list;
}

} // namespace kp
