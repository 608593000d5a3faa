#include "ui/model/session/debug_session.h"

#include "core/base/text.h"
#include "ui/kit/code/code_view.h"
#include "ui/model/program/program_session.h"
#include "ui/model/session/machine.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"

namespace kp::ui {

using debug::Debugger;

namespace {

std::optional<std::size_t> stepOfLaunch(const ShownProgram& run,
                                        const std::function<bool(const ProgramLaunch&)>& fits) {
    for (std::size_t step = 0; step < run.steps.size(); ++step) {
        if (const ProgramLaunch* launch = run.launchAt(step); launch != nullptr && fits(*launch))
            return step;
    }
    return std::nullopt;
}

/// A recorded launch is the only one of its project, so a thread of another launch is not there.
Finding inRecordedLaunch(Finding finding) {
    Culprit& culprit = finding.culprit.value();
    if (culprit.other && culprit.other->launch != culprit.thread.launch)
        culprit.other.reset();
    finding.setLaunch(0);
    return finding;
}

std::string goToSymptom(Debugger& debugger, const Symptom& symptom, const std::stop_token& stop) {
    if (const auto* element = std::get_if<Debugger::Element>(&symptom)) {
        const std::string remark = debugger.goToElement(element->buffer, element->index, element->part, stop);
        const std::string origin = debugger.hasPlace() ? debugger.followNotFinite(stop) : "";
        return origin.empty() ? remark : origin;
    }
    if (const auto* line = std::get_if<PrintedLine>(&symptom))
        return debugger.goToOutput(line->text, line->earlier, stop);
    if (const auto* finding = std::get_if<Finding>(&symptom))
        return debugger.goToFinding(*finding, false, stop);
    return "";
}

} // namespace

std::optional<PrintedLine> PrintedLine::in(const CodeView& output) {
    const std::vector<std::string_view> lines = splitLines(output.contents());
    const long index = output.send(CodeView::SCI_LINEFROMPOSITION, output.send(CodeView::SCI_GETCURRENTPOS));
    if (index >= std::ssize(lines))
        return std::nullopt;
    const auto line = lines.begin() + index;
    return PrintedLine{std::string(*line), static_cast<std::size_t>(std::count(lines.begin(), line, *line))};
}

DebugSession::DebugSession(Workspace& workspace, Session& session, ProgramSession& program, Machine& machine)
    : m_workspace(workspace), m_session(session), m_program(program), m_machine(machine) {
    connect(&workspace, &Workspace::textEdited, this, [this] {
        m_isEditedSinceRun = true;
        m_awaited = Awaited::Nothing;
        end();
    });
    for (const auto signal : {&Workspace::opened, &Workspace::reloaded, &Workspace::subjectChanged})
        connect(&workspace, signal, this, &DebugSession::end);
    connect(&machine, &Machine::stoppingWorkers, this, &DebugSession::end);
    connect(&session, &Session::requested, this, [this](std::optional<Purpose> purpose) {
        if (purpose) {
            m_awaited = Awaited::Nothing;
            end();
        }
    });
    connect(&session, &Session::stopped, this, [this] { m_awaited = Awaited::Nothing; });
    connect(&session, &Session::runChanged, this, [this] { m_isEditedSinceRun = false; });
    connect(&session, &Session::activityChanged, this, &DebugSession::takeUpBuild);
    connect(&program, &ProgramSession::runEnded, this, &DebugSession::takeUpProgram);
    connect(&program, &ProgramSession::runStarted, this, [this] {
        if (m_awaited == Awaited::Recording && m_program.lastRun())
            m_awaited = Awaited::Nothing;
    });
    connect(&program, &ProgramSession::buildFailed, this, [this] { m_awaited = Awaited::Nothing; });
    connect(&program, &ProgramSession::failed, this, [this] { m_awaited = Awaited::Nothing; });
}

void DebugSession::start() {
    m_workspace.lookForMain();
    if (!m_workspace.runsProgram()) {
        m_session.compile();
        return await(m_session.activity() == Activity::Compiling ? Awaited::Build : Awaited::Nothing, {});
    }
    await(Awaited::ProgramRun, {});
    if (m_program.lastRun() && m_program.lastRun()->ending && !m_program.isOutdated())
        takeUpProgram();
    else
        m_program.run(Purpose::Run);
}

void DebugSession::debug(const Symptom& symptom) {
    const Error outdated = badInput("The source has changed since this run. Run it again first.");
    if (!m_workspace.runsProgram()) {
        const std::optional<ShownRun>& run =
            std::holds_alternative<Debugger::Element>(symptom) ? m_session.lastRun() : m_session.lastAttempt();
        if (run && !m_isEditedSinceRun && m_session.isCurrent(*run))
            open(*run, symptom);
        else
            Q_EMIT failed(outdated);
        return;
    }
    if (const auto* printed = std::get_if<PrintedLine>(&symptom); printed != nullptr && !m_program.isOutdated()) {
        PrintedLine line = *printed;
        const auto step = stepOfLaunch(m_program.lastRun().value(), [&](const ProgramLaunch& launch) {
            const auto own = static_cast<std::size_t>(std::ranges::count(splitLines(launch.printed), line.text));
            const bool isIt = own > line.earlier;
            line.earlier -= isIt ? 0 : own;
            return isIt;
        });
        if (step) // Otherwise the host printed it.
            debugLaunch(*step, line);
        return;
    }
    if (m_program.isOutdated()) {
        Q_EMIT failed(outdated);
        return;
    }
    const auto& finding = std::get<Finding>(symptom);
    const std::uint64_t number = finding.culprit.value().thread.launch + 1;
    const auto step =
        stepOfLaunch(m_program.lastRun().value(), [&](const ProgramLaunch& each) { return each.number == number; });
    if (!step)
        Q_EMIT failed(
            badInput("Launch {} is beyond those that are listed. Record it with kpad exec --record.", number));
    else
        debugLaunch(*step, inRecordedLaunch(finding));
}

void DebugSession::debugLaunch(std::size_t step, const Symptom& symptom) {
    await(Awaited::Recording, symptom);
    m_program.record(step);
}

void DebugSession::followRecording(bool isOpened) {
    if (m_awaited == Awaited::Recording) // Opening the launch has started its build.
        m_awaited = isOpened ? Awaited::Build : Awaited::Nothing;
}

void DebugSession::await(Awaited awaited, const Symptom& symptom) {
    end();
    m_awaited = awaited;
    m_symptom = symptom;
}

void DebugSession::takeUpBuild() {
    if (m_awaited != Awaited::Build || m_session.activity() != Activity::Idle)
        return;
    m_awaited = Awaited::Nothing;
    if (!m_session.lastCompile() || !m_session.lastCompile()->build)
        return;
    try {
        open(m_session.prepare(m_workspace.project(), Purpose::Check), Symptom(m_symptom));
    } catch (const Error& failure) {
        Q_EMIT failed(failure);
    }
}

void DebugSession::takeUpProgram() {
    if (m_awaited != Awaited::ProgramRun)
        return;
    m_awaited = Awaited::Nothing;
    const ShownProgram& run = m_program.lastRun().value();
    const auto faulty = stepOfLaunch(run, &ProgramLaunch::hasFindings);
    const auto step = faulty ? faulty : stepOfLaunch(run, [](const ProgramLaunch&) { return true; });
    if (step && run.ending) // Later, since the program's session is still ending its run.
        QTimer::singleShot(0, this, [this, step] { debugLaunch(*step); });
    else if (run.ending)
        Q_EMIT failed(badInput("The program made no launch, so there is no kernel to debug."));
}

void DebugSession::open(const RunRequest& run, const Symptom& symptom) {
    await(Awaited::Nothing, symptom);
    m_debugger = std::make_shared<std::optional<Debugger>>();
    const std::stop_token stop = m_request.renew();
    countMoves(1);
    Q_EMIT activeChanged();
    const auto giveUp = [this](const Error& failure) {
        end();
        Q_EMIT failed(failure);
    };
    const auto enter = [=, this](RunRequest built) {
        m_queue.post(
            stop, [debugger = m_debugger, built = std::move(built), stop] { debugger->emplace(built, stop); },
            [this, symptom] {
                goTo(symptom);
                countMoves(-1);
            },
            giveUp);
    };
    m_machine.withCompiler(
        stop,
        [run, stop](BuildFlow& builds) {
            RunRequest built = run;
            debug::buildForDebugging(builds, built, stop);
            return built;
        },
        enter, giveUp);
}

void DebugSession::goTo(const Symptom& symptom) {
    const auto* race = std::get_if<Finding>(&symptom);
    if (race != nullptr && race->culprit && race->culprit->other) {
        m_queue.post(
            m_request.token(),
            [debugger = m_debugger, finding = *race, stop = m_request.token()] {
                std::vector<debug::DebugView> racers;
                for (const bool isOther : {false, true}) {
                    debugger->value().goToFinding(finding, isOther, stop);
                    racers.push_back(debugger->value().view());
                }
                return racers;
            },
            [this](std::vector<debug::DebugView> racers) { m_racers = std::move(racers); });
    }
    const debug::StopRequests requests{m_breakpoints(), {}};
    move([symptom, requests](Debugger& debugger, const std::stop_token& stop) {
        std::string remark = goToSymptom(debugger, symptom, stop);
        if (!debugger.hasPlace())
            debugger.goToThread({}, stop);
        const auto isHere = [&](const debug::Breakpoint& each) {
            return each.condition.empty() && each.place == debugger.view().place;
        };
        if (symptom.index() == 0 && !requests.breakpoints.empty() && std::ranges::none_of(requests.breakpoints, isHere))
            remark = debugger.run(requests, debug::Direction::Forward, stop);
        return remark;
    });
}

void DebugSession::stop() {
    m_awaited = Awaited::Nothing;
    if (!view() || !isBusy())
        return end();
    m_request.renew();
    m_wantedStop.reset();
    countMoves(-m_movesInHand);
    move([](Debugger&, const std::stop_token&) { return "Stopped."; });
}

void DebugSession::end() {
    if (!isActive())
        return;
    m_request.cancel();
    // Its records may be large, so the queue's thread frees them.
    m_queue.post({}, [debugger = std::exchange(m_debugger, nullptr)] { debugger->reset(); });
    m_shown = {};
    m_racers.clear();
    m_watchpoints.clear();
    m_wantedStop.reset();
    countMoves(-m_movesInHand);
    Q_EMIT watchpointsChanged();
    Q_EMIT activeChanged();
    Q_EMIT moved();
}

void DebugSession::step(debug::StepKind kind, debug::Direction direction) {
    if (view())
        move([=](Debugger& debugger, const std::stop_token&) { return debugger.step(kind, direction); });
}

void DebugSession::run(debug::Direction direction) {
    if (view())
        move([direction, requests = debug::StopRequests{m_breakpoints(), m_watchpoints}](
                 Debugger& debugger, const std::stop_token& stop) { return debugger.run(requests, direction, stop); });
}

void DebugSession::goToThread(const ThreadId& thread) {
    move([thread](Debugger& debugger, const std::stop_token& stop) { return debugger.goToThread(thread, stop); });
}

void DebugSession::goToStop(std::size_t index) {
    if (isBusy()) {
        m_wantedStop = index;
    } else if (view()) {
        move([index](Debugger& debugger, const std::stop_token&) {
            debugger.goToStop(index);
            return "";
        });
    }
}

void DebugSession::follow(const debug::LineValue& value) {
    if (!isBusy()) // The value belongs to the block in view, which a move in hand may leave.
        move([value](Debugger& debugger, const std::stop_token& stop) { return debugger.follow(value, stop); });
}

void DebugSession::goToRacer(bool isOther) {
    move([finding = std::get<Finding>(m_symptom), isOther](Debugger& debugger, const std::stop_token& stop) {
        return debugger.goToFinding(finding, isOther, stop);
    });
}

void DebugSession::watch(const std::string& element) {
    if (!view())
        return;
    countMoves(1);
    m_queue.post(
        m_request.token(), [debugger = m_debugger, element] { return debugger->value().parseWatchpoint(element); },
        [this](debug::Watchpoint watchpoint) {
            m_watchpoints.push_back(std::move(watchpoint));
            Q_EMIT watchpointsChanged();
            countMoves(-1);
        },
        [this](const Error& failure) { failMove(failure); });
}

void DebugSession::unwatch(std::size_t index) {
    m_watchpoints.erase(m_watchpoints.begin() + static_cast<std::ptrdiff_t>(index));
    Q_EMIT watchpointsChanged();
}

void DebugSession::move(Move work) {
    if (!isActive())
        return;
    countMoves(1);
    m_queue.post(
        m_request.token(),
        [debugger = m_debugger, work = std::move(work), stop = m_request.token()] {
            std::string remark = work(debugger->value(), stop);
            return Shown{std::make_shared<const debug::DebugView>(debugger->value().view()), std::move(remark)};
        },
        [this](Shown shown) {
            m_shown = std::move(shown);
            countMoves(-1);
            Q_EMIT moved();
            if (const auto wanted = std::exchange(m_wantedStop, std::nullopt))
                goToStop(*wanted);
        },
        [this](const Error& failure) { failMove(failure); });
}

void DebugSession::failMove(const Error& failure) {
    if (!view()) {
        end();
        Q_EMIT failed(failure);
        return;
    }
    m_shown.remark = failure.what();
    m_shown.hasFailed = true;
    countMoves(-1);
    Q_EMIT moved();
}

void DebugSession::countMoves(int added) {
    const bool wasBusy = isBusy();
    m_movesInHand += added;
    if (isBusy() != wasBusy)
        Q_EMIT busyChanged();
}

} // namespace kp::ui
