#include "ui/playground/resources/target_builds.h"

#include "ui/kit/qt_text.h"
#include "ui/model/session/machine.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"

namespace kp::ui {
namespace {

/// How long after a keystroke work resumes where no compile follows, as with live mode off.
constexpr std::chrono::milliseconds quietTime{1500};

Environment atLowPriority(Environment environment) {
    environment.workerCommand.insert(environment.workerCommand.begin(), "nice");
    return environment;
}

} // namespace

TargetBuilds::TargetBuilds(const Workspace& workspace, const Session& session, const Machine& machine, QObject* parent)
    : QObject(parent), m_session(session), m_environment(atLowPriority(machine.environment())) {
    m_pause.setSingleShot(true);
    m_pause.setInterval(quietTime);
    connect(&m_pause, &QTimer::timeout, this, &TargetBuilds::buildNext);
    connect(&workspace, &Workspace::textEdited, this, &TargetBuilds::giveWay);
    connect(&session, &Session::requested, this, &TargetBuilds::giveWay);
    connect(&session, &Session::activityChanged, this, &TargetBuilds::buildNext);
    connect(&session, &Session::compileChanged, this, [this] {
        cancel();
        m_pause.stop();
        if (!m_session.build())
            m_entries.clear();
        buildNext();
    });
    connect(&machine, &Machine::stoppingWorkers, this, [this] {
        giveWay();
        m_queue.post({}, [this] { m_flow.reset(); });
    });
}

void TargetBuilds::want(std::vector<Target> targets) {
    m_wanted = std::move(targets);
    if (m_inHand && std::find(m_wanted.begin(), m_wanted.end(), *m_inHand) == m_wanted.end())
        cancel();
    buildNext();
}

Target TargetBuilds::ownTarget() const {
    Target target = m_session.build() ? m_session.build()->target : Target();
    if (target.isPtx && m_session.lastRun() && !m_session.lastRun()->device.can.interpretPtx)
        return {m_session.lastRun()->device.capability};
    target.isPtx = false;
    return target;
}

bool TargetBuilds::isSessionsOwn(const Target& target) const {
    return m_session.build() && m_session.build()->target == target;
}

bool TargetBuilds::isCurrent(const Target& target) const {
    const auto entry = m_entries.find(target.name());
    return isSessionsOwn(target) ||
           (m_session.build() && entry != m_entries.end() && entry->second.sessionBuild == m_session.build()->id);
}

std::optional<ResourceRow> TargetBuilds::row(const Target& target, std::string_view kernel,
                                             const std::optional<BlockShape>& shape) const {
    if (isSessionsOwn(target))
        return resourceRowOf({target, {.build = m_session.build()}}, kernel, shape);
    if (auto loaded = rowFromDriver(target, kernel, shape))
        return loaded;
    const auto entry = m_entries.find(target.name());
    if (entry == m_entries.end())
        return std::nullopt;
    ResourceRow found = resourceRowOf(entry->second.built, kernel, shape);
    return found.resources || isCurrent(target) ? std::optional(std::move(found)) : std::nullopt;
}

std::optional<ResourceRow> TargetBuilds::formerRow(const Target& target, std::string_view kernel,
                                                   const std::optional<BlockShape>& shape) const {
    std::shared_ptr<const Build> former;
    if (isSessionsOwn(target))
        former = m_session.previousBuild();
    else if (const auto entry = m_entries.find(target.name()); entry != m_entries.end())
        former = entry->second.former;
    const Kernel* found = former ? kernelNamed(*former, kernel) : nullptr;
    if (found == nullptr)
        return std::nullopt;
    return resourceRowOf(*former, *found, isSessionsOwn(target) ? former->target : target, shape);
}

/// What a GPU's driver made of a PTX build, once that has run.
std::optional<ResourceRow> TargetBuilds::rowFromDriver(const Target& target, std::string_view kernel,
                                                       const std::optional<BlockShape>& shape) const {
    const std::optional<ShownRun>& run = m_session.lastRun();
    if (!run || !run->build->target.isPtx || !m_session.isCurrent(*run) || run->device.can.interpretPtx ||
        !run->result.isCompleted || run->device.capability != target.capability || run->kernel.name != kernel)
        return std::nullopt;
    Kernel loaded = run->kernel;
    loaded.resources = run->result.resources;
    ResourceRow found = resourceRowOf(*run->build, loaded, target, shape);
    found.knowsSpills = false;
    return found;
}

void TargetBuilds::giveWay() {
    cancel();
    m_pause.start();
}

void TargetBuilds::cancel() {
    m_request.cancel();
    m_inHand.reset();
}

void TargetBuilds::buildNext() {
    if (m_wanted.empty() || m_inHand || m_pause.isActive() || !m_session.build() ||
        m_session.activity() == Activity::Compiling)
        return;
    const auto next =
        std::find_if(m_wanted.begin(), m_wanted.end(), [this](const Target& each) { return !isCurrent(each); });
    if (next == m_wanted.end())
        return;
    const Target target = *next;
    const std::string id = m_session.build()->id;
    const std::stop_token request = m_request.renew();
    m_inHand = target;
    m_queue.post(
        request,
        [this, input = m_session.builtInput(), target, request] {
            if (!m_flow)
                m_flow = std::make_unique<BuildFlow>(m_environment);
            return buildForTable(*m_flow, input, target, request);
        },
        [this, id](TargetBuild built) { keep(id, std::move(built)); },
        [this, id, target](const Error& failure) {
            keep(id, {target, {}, failure});
        });
}

void TargetBuilds::keep(const std::string& sessionBuild, TargetBuild built) {
    Entry& entry = m_entries[built.target.name()];
    if (entry.built.result.build)
        entry.former = entry.built.result.build;
    entry.sessionBuild = sessionBuild;
    entry.built = std::move(built);
    m_inHand.reset();
    buildNext();
    Q_EMIT arrived();
}

QString targetTitle(const Target& target) {
    for (const Architecture& each : knownArchitectures()) {
        if (each.capability == target.capability)
            return toQt(fmt::format("{} · {}", target.name(), each.example));
    }
    return toQt(target.name());
}

} // namespace kp::ui
