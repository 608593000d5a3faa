#include "ui/inspect/diff_view.h"

#include "core/base/text.h"
#include "ui/inspect/diff_side.h"
#include "ui/inspect/parts.h"
#include "ui/inspect/sass_view.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/placeholder.h"

#include <QBoxLayout>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QToolButton>

namespace kp::ui {
namespace {

QToolButton* makeStepButton(const QString& name, const QString& icon, const QKeySequence& keys) {
    QToolButton* button = makeIconButton(name, icon);
    button->setShortcut(keys);
    button->setToolTip(QString("%1 (%2)").arg(name, keys.toString(QKeySequence::NativeText)));
    return button;
}

/// It shows between the sides as a hairline.
class Divider : public QWidget {
protected:
    void paintEvent(QPaintEvent* /*event*/) override { QPainter(this).fillRect(rect(), theme().stroke); }
};

} // namespace

DiffView::DiffView(const QString& subject, CodeView::Syntax syntax)
    : m_left(new DiffSide(tr("A's %1").arg(subject), syntax, DiffSide::Side::Left)),
      m_right(new DiffSide(tr("B's %1").arg(subject), syntax, DiffSide::Side::Right)),
      m_position(new Label({}, TextRole::Body, Tone::Muted)),
      m_previous(makeStepButton(tr("Previous difference"), "up", QKeySequence("Shift+F8"))),
      m_next(makeStepButton(tr("Next difference"), "down", QKeySequence("F8"))),
      m_placeholder(new Placeholder(makeContent(), "split")) {
    makeColumn(this)->addWidget(m_placeholder);
    linkScrolling(m_left, m_right);
    linkScrolling(m_right, m_left);
    connect(m_previous, &QToolButton::clicked, this, [this] { step(-1); });
    connect(m_next, &QToolButton::clicked, this, [this] { step(1); });
}

void DiffView::display(Fetch fetch) {
    m_request.cancel();
    m_pending = std::move(fetch);
    m_placeholder->showNote(tr("Comparing…"), {});
    if (isVisible())
        fetchPending();
}

void DiffView::showEvent(QShowEvent* /*event*/) {
    fetchPending();
}

QWidget* DiffView::makeContent() {
    const ControlStrip strip;
    strip.row->addWidget(m_position->elided(), 1);
    strip.row->addWidget(m_previous);
    strip.row->addWidget(m_next);
    auto* sides = new ReflowingPair(m_left, m_right, widthForRow);
    sides->setGaps(1, 1);
    sides->setRowShares(1, 1, true);
    auto* divider = new Divider;
    makeColumn(divider)->addWidget(sides);
    auto* content = new QWidget;
    QBoxLayout* column = makeColumn(content);
    column->addWidget(strip.widget);
    column->addWidget(divider, 1);
    return content;
}

void DiffView::linkScrolling(DiffSide* leader, DiffSide* follower) {
    const auto link = [this](QScrollBar* bar, const std::function<void(int)>& follow) {
        connect(bar, &QScrollBar::valueChanged, this, [this, follow](int value) {
            if (m_isFollowing) // A follower that cannot go so far must not pull the leader back.
                return;
            const QScopedValueRollback guard(m_isFollowing, true);
            follow(value);
        });
    };
    link(leader->verticalScrollBar(), [follower](int line) { follower->scrollToLine(line); });
    link(leader->horizontalScrollBar(), [follower](int offset) { follower->horizontalScrollBar()->setValue(offset); });
    connect(leader, &QsciScintillaBase::SCN_ZOOM, follower, [leader, follower] {
        if (const long zoom = leader->SendScintilla(QsciScintilla::SCI_GETZOOM);
            zoom != follower->SendScintilla(QsciScintilla::SCI_GETZOOM))
            follower->zoomTo(static_cast<int>(zoom));
    });
}

void DiffView::fetchPending() {
    if (!m_pending)
        return;
    const std::stop_token request = m_request.renew();
    m_queue.post(
        request,
        [fetch = std::exchange(m_pending, {}), request] {
            const auto texts = fetch(request);
            return std::make_shared<const TextDiff>(diffTexts(texts.first, texts.second));
        },
        [this](std::shared_ptr<const TextDiff> diff) { showDiff(std::move(diff)); },
        [this](const Error& failure) { explainMissingSass(*m_placeholder, failure); });
}

void DiffView::showDiff(std::shared_ptr<const TextDiff> diff) {
    m_diff = std::move(diff);
    m_current = 0;
    for (DiffSide* side : {m_left, m_right})
        side->showDiff(m_diff);
    for (QToolButton* button : {m_previous, m_next})
        button->setEnabled(!m_diff->runs.empty());
    m_placeholder->showContent();
    step(0);
}

void DiffView::step(int direction) {
    constexpr int linesAbove = 3;
    const auto count = static_cast<int>(m_diff->runs.size());
    if (count == 0)
        return m_position->setText(tr("The two are the same"));
    m_current = (m_current + direction + count) % count;
    m_position->setText(
        tr("Difference %1 of %2")
            .arg(toQt(groupDigits(static_cast<std::uint64_t>(m_current) + 1)), toQt(groupDigits(m_diff->runs.size()))));
    const TextDiff::Run run = m_diff->runs[static_cast<std::size_t>(m_current)];
    const QScopedValueRollback guard(m_isFollowing, true);
    for (DiffSide* side : {m_left, m_right}) {
        side->markCurrent(run);
        side->scrollToLine(std::max(0, run.first - linesAbove));
    }
}

} // namespace kp::ui
