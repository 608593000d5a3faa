#include "ui/playground/program/program_results.h"

#include "ui/kit/actions.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/model/program/program_session.h"
#include "ui/model/session/machine.h"
#include "ui/model/session/outdated_tag.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/profile/profile_view.h"
#include "ui/playground/program/program_strip.h"
#include "ui/playground/program/step_list.h"
#include "ui/playground/program/transcript_view.h"
#include "ui/playground/program/written_files_panel.h"
#include "ui/playground/results/problem_list.h"

#include <QBoxLayout>
#include <QSplitter>
#include <QTabBar>

namespace kp::ui {
namespace {

QString whyNoNvcc(const ToolkitSearch& toolkit) {
    try {
        toolkit.required().requiredNvcc();
        return {};
    } catch (const Error& failure) {
        return failure.what();
    }
}

/// The block that all launches share. Where they differ, a row of threads, whose indices are then the flat ones.
Dim3 commonBlock(const ShownProgram& run) {
    constexpr Dim3 flat{1024};
    std::optional<Dim3> block;
    for (std::size_t step = 0; step < run.steps.size(); ++step) {
        if (const ProgramLaunch* launch = run.launchAt(step))
            block = block.value_or(launch->block) == launch->block ? launch->block : flat;
    }
    return block.value_or(flat);
}

} // namespace

std::vector<Problem> problemsOf(const ProgramSession& program, bool withFindings) {
    const std::optional<ShownProgram>& run = program.lastRun();
    std::vector<Problem> problems =
        run && withFindings ? problemsOf(run->findings, run->sourceLines) : std::vector<Problem>();
    std::ranges::move(problemsOf(program.diagnostics()), std::back_inserter(problems));
    return problems;
}

ProgramResults::ProgramResults(const Workspace& workspace, ProgramSession& program, const Machine& machine,
                               const Actions& actions)
    : TabPane(tr("Program results"), Layer::Content), m_program(program), m_actions(actions),
      m_nvccProblem(whyNoNvcc(machine.environment().toolkit)), m_transcript(new TranscriptView),
      m_problemList(new ProblemList(tr("Program problems"))), m_problems(new Placeholder(m_problemList, "shield")),
      m_profile(new ProfileView), m_files(new WrittenFilesPanel(program)), m_strip(new ProgramStrip(program)),
      m_outdated(new OutdatedTag) {
    auto* steps = new StepList(program);
    auto* console = new QWidget;
    makeColumn(console, 0, {0, space::small, 0, 0})->addWidget(m_transcript);
    m_output = new Placeholder(makeSplitter(Qt::Horizontal, console, steps, {520, 400}), "output");

    addPage(m_output, tr("Output"));
    addPage(m_problems, tr("Problems"));
    addPage(m_profile, tr("Profile"));
    addPage(m_files, tr("Files"));
    addAtEnd(m_outdated);
    layout()->addWidget(m_strip);

    connect(steps, &StepList::lineSelected, this, &ProgramResults::lineSelected);

    connect(steps, &StepList::debugWanted, this, &ProgramResults::launchChosen);
    connect(m_problemList, &ProblemList::findingChosen, this,
            [this](const Finding& finding) { Q_EMIT symptomChosen(finding); });
    connect(
        m_transcript, &QsciScintillaBase::SCN_DOUBLECLICK, this,
        [this] {
            if (const auto line = PrintedLine::in(*m_transcript); line && m_program.activity() == ProgramActivity::Idle)
                Q_EMIT symptomChosen(*line);
        },
        Qt::QueuedConnection);
    connect(m_problemList, &ProblemList::placeChosen, this, &ProgramResults::placeChosen);
    connect(m_strip, &ProgramStrip::problemsChosen, this, &ProgramResults::focusProblems);
    connect(tabBar(), &QTabBar::currentChanged, this, &ProgramResults::roomChanged);
    followProgram(workspace);
    startAfresh();
}

bool ProgramResults::showsProfile() const {
    return currentPage() == m_profile && m_profile->hasProfile();
}

void ProgramResults::focusOutput() {
    showPage(m_output);
    if (!m_strip->focusInput())
        focusPage(m_output);
}

void ProgramResults::focusProblems() {
    focusPage(m_problems);
}

void ProgramResults::followProgram(const Workspace& workspace) {
    connect(&m_program, &ProgramSession::runStarted, this, &ProgramResults::startAfresh);
    connect(&m_program, &ProgramSession::runEnded, this, &ProgramResults::showEnding);
    connect(&m_program, &ProgramSession::filesListed, this, &ProgramResults::showFiles);
    connect(&m_program, &ProgramSession::diagnosticsChanged, this, &ProgramResults::showProblems);
    connect(&m_program, &ProgramSession::buildFailed, this, [this] { showPage(m_problems); });
    const auto showOutdated = [this] {
        const bool showsBuild = currentPage() == m_problems && m_program.hasBuildFailed();
        m_outdated->setReason(m_program.isOutdated() && !showsBuild ? tr("The program has changed since this run.")
                                                                    : QString());
    };
    connect(&m_program, &ProgramSession::outdatedChanged, this, showOutdated);
    connect(&m_program, &ProgramSession::diagnosticsChanged, this, showOutdated);
    connect(tabBar(), &QTabBar::currentChanged, this, showOutdated);
    connect(&m_program, &ProgramSession::said, this, [this](const Utterance& utterance) {
        m_transcript->add(utterance);
        m_quiet.start();
    });

    m_quiet.setSingleShot(true);
    m_quiet.setInterval(std::chrono::milliseconds(250));
    connect(&m_quiet, &QTimer::timeout, this, &ProgramResults::offerKeyboard);
    connect(&workspace, &Workspace::textEdited, this, [this] { m_mayTakeKeyboard = false; });
}

void ProgramResults::startAfresh() {
    const std::optional<ShownProgram>& run = m_program.lastRun();
    m_transcript->startAfresh();
    m_mayTakeKeyboard = run && !run->isLive && !m_program.isOutdated();
    if (run) {
        m_output->showContent();
    } else if (m_nvccProblem.isEmpty()) {
        m_output->showNote(tr("This file is a whole program"),
                           tr("Run starts it at main(). What it prints appears here, beside its launches."));
        m_output->offer({{tr("Run the program"), [this] { m_actions.run->trigger(); }}});
    } else {
        m_output->showNote(tr("A whole program needs nvcc"), m_nvccProblem);
        m_output->setAside(tr("Its kernels run without nvcc. Choose one in the bar above the editor."));
    }
    showProblems();
    showProfile();
    showFiles();
    if (!run || !run->isLive)
        showPage(m_output);
}

void ProgramResults::showEnding() {
    const ShownProgram& run = m_program.lastRun().value();
    if (run.ending && m_transcript->length() == 0)
        m_transcript->add({Voice::Kernelpad, tr("The program printed nothing.").toStdString()});
    showProblems();
    showProfile();
    if (run.isLive)
        return;
    if (!run.findings.empty() || !run.hints.empty() || (run.lines && !run.lines->notRun.empty()))
        showPage(m_problems);
    else if (m_profile->hasProfile())
        showPage(m_profile);
}

void ProgramResults::showProblems() {
    const std::optional<ShownProgram>& run = m_program.lastRun();
    std::vector<Problem> problems = problemsOf(m_program, !m_program.hasBuildFailed());
    if (run && !m_program.hasBuildFailed())
        std::ranges::move(problemsOf(run->hints, run->sourceLines), std::back_inserter(problems));

    if (run && run->findings.empty() && run->lines && !m_program.hasBuildFailed())
        std::ranges::move(notesOfLinesNotRun(run->lines->notRun, run->sourceLines), std::back_inserter(problems));
    const auto count = [&](Severity severity) {
        return std::ranges::count_if(problems,
                                     [&](const Problem& each) { return each.severity == severity && !each.isSequel; });
    };
    const auto errors = count(Severity::Error);
    const auto shown = errors > 0 ? errors : count(Severity::Warning);
    setBadge(m_problems, shown > 0 ? QString::number(shown) : QString(), errors > 0 ? Tone::Danger : Tone::Warning);

    const Choice check{tr("Check the program"), [this] { m_actions.check->trigger(); }};
    if (!problems.empty()) {
        m_problems->showContent();
    } else if (!run || !run->ending) {
        m_problems->showNote(tr("No problems so far"),
                             tr("The compiler's errors, and the bugs that a run meets, appear here."));
        m_problems->offer({check});
    } else if (run->purpose == Purpose::Check) {
        m_problems->showNote(tr("Check found nothing"), tr("That holds for these launches and this input."));
        m_problems->setIcon(statusIcon(Tone::Good));
        if (!run->sawUnoptimisedCode && run->launchCount > 0)
            m_problems->setAside(
                tr("There was no build with -G, so accesses that the optimiser removed went unchecked."));
        else
            m_problems->setAside(toQt(describeLinesNotRun(run->lines)));
    } else {
        m_problems->showNote(
            tr("Nothing found in a plain run"),
            tr("Check also looks for races, uninitialised reads, divergent barriers and wrong masks."));
        m_problems->offer({check});
    }
    m_problemList->setProblems(std::move(problems));
}

void ProgramResults::showProfile() {
    const std::optional<ShownProgram>& run = m_program.lastRun();
    if (run && run->profile && !run->profile->lines.empty()) {
        m_profile->showProfile(*run->profile, run->sourceLines,
                               {run->request.sources.files.front(), run->request.workingFolder, commonBlock(*run)});
        m_profile->setScope({}, tr("Of all launches together. %1").arg(toQt(describe(run->profile->code))));
    } else {
        const bool wasAsked = run && run->ending && run->purpose == Purpose::Profile;
        m_profile->showNote(wasAsked ? tr("No launch finished.") : QString(),
                            {tr("Profile the program"), [this] { m_actions.profile->trigger(); }});
    }
    Q_EMIT roomChanged();
}

void ProgramResults::showFiles() {
    const std::optional<ShownProgram>& run = m_program.lastRun();
    const std::size_t count = run ? run->files.size() : 0;
    setPageHidden(m_files, count == 0);
    setBadge(m_files, count > 0 ? QString::number(count) : QString(), Tone::Accent);
}

/// Otherwise the answer to a question would be typed into the source.
void ProgramResults::offerKeyboard() {
    if (m_mayTakeKeyboard && m_transcript->endsWithPrompt() && !m_program.launchInHand() && m_strip->focusInput())
        m_mayTakeKeyboard = false;
}

} // namespace kp::ui
