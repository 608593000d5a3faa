#include "ui/kit/picker/picker.h"

#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"

#include <QApplication>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPainter>

namespace kp::ui {
namespace {

constexpr int fieldHeight = 40;
constexpr int hintHeight = 28;
constexpr int mostRows = 13;

class Hairline : public QWidget {
public:
    Hairline() { setFixedHeight(1); }

protected:
    void paintEvent(QPaintEvent* /*event*/) override { QPainter(this).fillRect(rect(), theme().faintStroke); }
};

} // namespace

Picker::Picker(const QString& name, const QString& prompt, const QString& hint, Search search, QWidget* parent)
    : FloatingPanel(name, space::large, parent), m_search(std::move(search)), m_field(new QLineEdit),
      m_list(new RowList(tr("%1 matches").arg(name), controlHeight)),
      m_hint(new Label(hint, TextRole::Caption, Tone::Faint)) {
    m_field->setAccessibleName(tr("%1 search").arg(name));
    m_field->setPlaceholderText(prompt);
    m_field->setFrame(false);
    m_field->setMaxLength(100);
    m_field->setContextMenuPolicy(Qt::NoContextMenu);
    m_field->setFixedHeight(fieldHeight - 1);
    m_hint->elided()->setFixedHeight(hintHeight - 1);
    m_hint->setContentsMargins(padding(space::medium, 0));

    QBoxLayout* top = makeRow(nullptr, 6, padding(space::medium, 0));
    top->addWidget(new IconView(themedIcon("search", Tone::Faint)));
    top->addWidget(m_field, 1);
    QBoxLayout* middle = makeRow(nullptr, 0, padding(space::tiny, space::tiny));
    middle->addWidget(m_list);
    QBoxLayout* column = makeColumn(this);
    column->addLayout(top);
    column->addWidget(new Hairline);
    column->addLayout(middle, 1);
    column->addWidget(new Hairline);
    column->addWidget(m_hint);

    connect(m_field, &QLineEdit::textEdited, this, &Picker::refresh);
    connect(m_list, &RowList::rowClicked, this, &Picker::choose);
}

void Picker::open(QWidget& anchor, const QLine& top, const QString& query) {
    if (isHidden())
        m_formerFocus = anchor.window()->focusWidget();
    m_anchor = &anchor;
    m_top = top;
    m_field->setText(query);
    refresh();
    m_field->setFocus(Qt::PopupFocusReason);
    qApp->installEventFilter(this);
}

void Picker::dismiss() {
    qApp->removeEventFilter(this);
    if (m_formerFocus && window()->focusWidget() == m_field)
        m_formerFocus->setFocus(Qt::PopupFocusReason);
    hide();
}

void Picker::refresh() {
    if (!m_anchor)
        return;
    std::vector<ListRow> rows = m_search(m_field->text());
    if (rows.empty())
        rows.push_back({.text = tr("Nothing matches")});
    m_list->setRows(std::move(rows));
    const int height = fieldHeight + m_list->heightFor(mostRows) + 2 * space::tiny + hintHeight;
    showAt(*m_anchor, {m_top.p1(), QSize(m_top.dx(), height)});
}

bool Picker::eventFilter(QObject* watched, QEvent* event) {
    const QEvent::Type type = event->type();
    if (watched == m_field && type == QEvent::KeyPress)
        return takeKey(*static_cast<QKeyEvent*>(event));
    if (type == QEvent::MouseButtonPress && watched->isWidgetType()) {
        const QPoint place = mapFromGlobal(static_cast<QMouseEvent*>(event)->globalPosition().toPoint());
        if (contentsRect().contains(place))
            return false;
        dismiss();
        return true; // Or a click on the button that opened it would open it again.
    }
    if ((watched == m_field && type == QEvent::FocusOut) || (watched == window() && type == QEvent::Resize))
        dismiss();
    return false;
}

bool Picker::takeKey(const QKeyEvent& key) {
    switch (key.key()) {
    case Qt::Key_Escape:
        dismiss();
        return true;
    case Qt::Key_Return:
    case Qt::Key_Enter:
        choose();
        return true;
    case Qt::Key_Tab:
        return m_list->steer(Qt::Key_Down);
    case Qt::Key_Backtab:
        return m_list->steer(Qt::Key_Up);
    default:
        return m_list->steer(key.key());
    }
}

void Picker::choose() {
    if (const ListRow* row = m_list->currentRow()) {
        const std::function<void()> act = row->act; // It may open this again, with other rows.
        dismiss();
        act();
    }
}

} // namespace kp::ui
