#include "ui/playground/debug/debug_pane.h"

#include "core/base/text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/tab_pane.h"
#include "ui/model/session/debug_session.h"
#include "ui/playground/debug/shared_picture.h"
#include "ui/playground/debug/step_bar.h"
#include "ui/playground/debug/warp_table.h"

#include <QBoxLayout>
#include <QScrollArea>
#include <QTabBar>

namespace kp::ui {

DebugPane::DebugPane(DebugSession& debugging, const Actions& actions)
    : m_debugging(debugging), m_icon(new IconView), m_remark((new Label)->wrapped()),
      m_tabs(new TabPane(tr("Debugger"), Layer::Content)), m_warp(new WarpTable(debugging)),
      m_shared((new SharedPicture(debugging, SharedPicture::Kind::Grid))->inScrollArea()),
      m_rounds((new SharedPicture(debugging, SharedPicture::Kind::Rounds))->inScrollArea()),
      m_race(new RaceTable(debugging)), m_legend(makeSharedLegend()) {
    m_remark->setAccessibleName(tr("Debugger's remark"));
    m_remark->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* remark = new Surface(Layer::Content, Qt::BottomEdge);
    QBoxLayout* row = makeRow(remark, space::small, {space::large, 6, space::large, 7});
    row->addWidget(m_icon);
    row->addWidget(m_remark, 1);
    m_tabs->addPage(m_warp, tr("Warp"));
    m_tabs->addPage(m_shared, tr("Shared memory"));
    m_tabs->addPage(m_rounds, tr("By barrier"));
    m_tabs->addPage(m_race, tr("Race"));
    m_tabs->addAtEnd(m_legend);
    QBoxLayout* column = makeColumn(this);
    column->addWidget(new StepBar(debugging, actions));
    column->addWidget(remark);
    column->addWidget(m_tabs, 1);

    m_patience.setSingleShot(true);
    m_patience.setInterval(std::chrono::milliseconds(300));
    connect(&m_patience, &QTimer::timeout, this, &DebugPane::showRemark);
    connect(&debugging, &DebugSession::busyChanged, this, [this] {
        m_debugging.isBusy() ? m_patience.start() : m_patience.stop();
        showRemark();
    });
    connect(&debugging, &DebugSession::moved, this, &DebugPane::showView);
    const auto showLegend = [this] {
        m_legend->setVisible(m_tabs->currentPage() == m_shared || m_tabs->currentPage() == m_rounds);
    };
    connect(m_tabs->tabBar(), &QTabBar::currentChanged, this, showLegend);
    showLegend();
    showView();
}

void DebugPane::showView() {
    const debug::DebugView* view = m_debugging.view().get();
    const auto hasRounds = [](const debug::SharedView& array) {
        return array.cells.size() <= debug::mostCellsInRounds;
    };
    m_tabs->setPageHidden(m_shared, view == nullptr || view->shared.empty());
    m_tabs->setPageHidden(m_rounds, view == nullptr || std::ranges::none_of(view->shared, hasRounds));
    const std::vector<std::string> notes = view != nullptr ? view->notes : std::vector<std::string>();
    m_areNotesNew = std::exchange(m_notes, notes) != notes;
    m_icon->setToolTip(plainToolTip(toQt(join(notes, " "))));
    const bool hadRace = std::exchange(m_hasRace, !m_debugging.racers().empty());
    m_tabs->setPageHidden(m_race, !m_hasRace);
    if (m_hasRace && !hadRace) {
        m_race->showRacers();
        m_tabs->showPage(m_race);
    }
    showRemark();
}

void DebugPane::showRemark() {
    const debug::DebugView* view = m_debugging.view().get();
    std::vector<std::string> sentences;
    if (view == nullptr || (m_debugging.isBusy() && !m_patience.isActive())) {
        sentences.emplace_back("Repeating the run on the simulator…");
    } else {
        sentences = m_areNotesNew ? view->notes : std::vector<std::string>();
        if (!m_debugging.remark().empty())
            sentences.insert(sentences.begin(), m_debugging.remark());
        if (!m_debugging.hasMoveFailed())
            sentences.insert(sentences.begin(),
                             fmt::format("{} line {} in {}.", view->isCalling ? "At the call on" : "After",
                                         view->place.line,
                                         debug::describeThread(view->thread, view->grid, view->block)));
    }
    const bool warns = view != nullptr && !view->notes.empty();
    m_icon->setIcon(m_debugging.hasMoveFailed()
                        ? statusIcon(Tone::Danger)
                        : (warns ? statusIcon(Tone::Warning) : themedIcon("bug", Tone::Accent)));
    m_remark->setReading(cutShort(toQt(join(sentences, " ")), 700));
}

} // namespace kp::ui
