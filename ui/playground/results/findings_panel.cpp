#include "ui/playground/results/findings_panel.h"

#include "core/base/text.h"
#include "core/machine/binary_build.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/session/session.h"
#include "ui/playground/results/problem_list.h"

#include <QBoxLayout>

namespace kp::ui {
namespace {

bool has(std::span<const Finding> findings, FindingKind kind) {
    return std::any_of(findings.begin(), findings.end(), [kind](const Finding& each) { return each.kind == kind; });
}

QString sampleNote(const ShownRun& run) {
    return run.isSampled() ? FindingsPanel::tr("Sampled: only %1 ran.").arg(toQt(run.describeSample())) : QString();
}

} // namespace

FindingsPanel::FindingsPanel(Session& session)
    : m_session(session), m_summary(new Label({}, TextRole::Body, Tone::Muted)),
      m_buttons(makeRow(nullptr, space::small)), m_list(new ProblemList(tr("Findings"))) {
    auto* bar = new Surface(Layer::Content, Qt::BottomEdge);
    bar->setMinimumHeight(controlHeight + space::medium + 1);
    QBoxLayout* row = makeRow(bar, space::medium, {space::large, 6, space::medium, 7});
    row->addWidget(m_summary->wrapped(), 1);
    row->addLayout(m_buttons);

    auto* content = new QWidget;
    QBoxLayout* column = makeColumn(content);
    column->addWidget(bar);
    column->addWidget(m_list, 1);
    m_placeholder = new Placeholder(content, "shield");
    makeColumn(this)->addWidget(m_placeholder);

    connect(m_list, &ProblemList::placeChosen, this, &FindingsPanel::placeChosen);

    connect(m_list, &ProblemList::findingChosen, this, &FindingsPanel::findingChosen);
    connect(&session, &Session::runChanged, this, &FindingsPanel::showRun);
    connect(&session, &Session::timingChanged, this, &FindingsPanel::showRun);
    showRun();
}

void FindingsPanel::showRun() {
    const std::optional<ShownRun>& run = m_session.lastAttempt();
    const std::vector<Finding> findings = m_session.findings();
    std::vector<Problem> problems;
    if (run) {
        problems = problemsOf(findings, run->sourceLines);
        std::ranges::move(problemsOf(run->result.hints, run->sourceLines), std::back_inserter(problems));
        if (findings.empty())
            std::ranges::move(notesOfLinesNotRun(linesNotRunOf(run->result), run->sourceLines),
                              std::back_inserter(problems));
    }
    const bool hasNotes = !problems.empty();
    m_list->setProblems(std::move(problems));
    if (!run) {
        m_placeholder->showNote(tr("Nothing checked yet"),
                                tr("Check runs the kernel on the CPU simulator, and names the line of each bug."));
        m_placeholder->offer({checkChoice()});
    } else if (findings.empty() && hasNotes) {
        showOnlyNotes(*run);
    } else if (findings.empty()) {
        showNothingFound(*run);
    } else {
        m_summary->setText((summarize(*run, findings) + ' ' + sampleNote(*run)).trimmed());
        showChoices(*m_buttons, nextSteps(*run), m_summary);
        m_summary->parentWidget()->setHidden(m_summary->text().isEmpty());
        m_placeholder->showContent();
    }
}

void FindingsPanel::showOnlyNotes(const ShownRun& run) {
    QStringList reservations;
    if (const std::size_t lines = linesNotRunOf(run.result).size(); lines > 0)
        reservations << tr("%1 never ran with this launch and these inputs").arg(toQt(counted(lines, "line")));
    if (!run.result.hints.empty())
        reservations << tr("it has %1").arg(toQt(counted(run.result.hints.size(), "hint")));
    m_summary->setText(tr("Check found nothing in %1, but %2. %3")
                           .arg(toQt(run.kernel.label()), reservations.join(tr(", and ")), sampleNote(run))
                           .trimmed());
    showChoices(*m_buttons, {}, m_summary);
    m_summary->parentWidget()->show();
    m_placeholder->showContent();
}

void FindingsPanel::showNothingFound(const ShownRun& run) {
    const QString unwatched =
        tr("Check also looks for races, uninitialised reads, divergent barriers and wrong masks.");
    if (run.purpose == Purpose::Check) {
        m_placeholder->showNote(tr("Check found nothing in %1").arg(toQt(run.kernel.label())),
                                tr("No access out of bounds or misaligned, no race in shared or global memory, no "
                                   "uninitialised read,\nno divergent barrier, no wrong warp mask, no missing wait or "
                                   "fence, no division by zero and no deadlock."));
        m_placeholder->setIcon(statusIcon(Tone::Good));
        QString limits = run.isSampled() ? sampleNote(run) : tr("That holds for this launch and these inputs.");
        if (isBinaryBuild(*run.build))
            limits += tr(" A binary is checked as it is, without any accesses that its optimiser removed.");
        else if (!run.sawUnoptimisedCode())
            limits += tr(" The kernel does not build with -G, so accesses that the optimiser removed went unchecked.");
        else if (run.result.simulation && !run.result.simulation->lines)
            limits += ' ' + toQt(describeLinesNotRun({}));
        m_placeholder->setAside(limits);
        return;
    }
    if (run.purpose == Purpose::FindLine)
        m_placeholder->showNote(tr("The simulator did not meet the GPU's fault"),
                                tr("It may depend on the order in which threads run.\n%1").arg(unwatched));
    else if (run.device.can.observeThreads)
        m_placeholder->showNote(tr("Nothing found in a plain run"),
                                tr("Only bounds, alignment and deadlock were watched.\n%1").arg(unwatched));
    else
        m_placeholder->showNote(tr("The GPU reported nothing"),
                                tr("It notices only faults, and writes just outside a buffer.\n%1").arg(unwatched));
    m_placeholder->offer({checkChoice()});
    m_placeholder->setAside(sampleNote(run));
}

QString FindingsPanel::summarize(const ShownRun& run, std::span<const Finding> findings) const {
    if (m_session.canFindLine())
        return tr("A GPU does not say where. The simulator can repeat this launch and name the line.");
    if (has(findings, FindingKind::Unsupported))
        return tr("The simulator lacks an instruction that this kernel uses. That is no bug of yours; a GPU runs it.");
    if (m_session.offeredSample() > 0)
        return tr("Not every block ended in time. Sample the grid, or raise the time-out in the Launch form.");
    const QString found = tr("%1 in %2").arg(toQt(counted(findings.size(), "finding")), toQt(run.kernel.label()));
    if (run.purpose == Purpose::Check)
        return {};
    if (run.purpose == Purpose::FindLine)
        return tr("The simulator repeated the GPU's launch: %1.").arg(found);
    return run.device.can.observeThreads ? tr("%1. Only bounds, alignment and deadlock were watched.").arg(found)
                                         : tr("%1 on %2.").arg(found, toQt(run.device.name));
}

std::vector<Choice> FindingsPanel::nextSteps(const ShownRun& run) {
    if (m_session.canFindLine())
        return {{tr("Find the line"), [this] { m_session.findLine(); }}};
    if (const std::uint64_t blocks = m_session.offeredSample(); blocks > 0)
        return {{tr("Sample %1").arg(toQt(counted(blocks, "block"))), [this] { m_session.sample(); }}};
    const bool wouldCheckAdd = run.purpose != Purpose::Check && !has(run.result.findings, FindingKind::Unsupported);
    return wouldCheckAdd ? std::vector{checkChoice()} : std::vector<Choice>();
}

Choice FindingsPanel::checkChoice() {
    return {tr("Check this kernel"), [this] { m_session.check(); }};
}

} // namespace kp::ui
