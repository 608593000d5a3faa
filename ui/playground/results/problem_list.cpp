#include "ui/playground/results/problem_list.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"

#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>

namespace kp::ui {

class ProblemModel : public QAbstractListModel {
public:
    using QAbstractListModel::QAbstractListModel;

    void setProblems(std::vector<Problem> problems) {
        beginResetModel();
        m_problems = std::move(problems);
        endResetModel();
    }

    const Problem& at(const QModelIndex& index) const { return m_problems.at(static_cast<std::size_t>(index.row())); }
    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(m_problems.size());
    }

    /// The display text is the whole problem in words, which is what Ctrl+C copies.
    QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid() || role != Qt::DisplayRole)
            return {};
        const Problem& problem = at(index);
        const QString severity = toQt(nameOf(problem.isSequel ? Severity::Note : problem.severity));
        const QString frequency = problem.frequency.isEmpty() ? QString() : " (" + problem.frequency + ')';
        QStringList parts{placeText(problem.place), problem.kind.isEmpty() ? severity : problem.kind,
                          problem.message + frequency};
        parts.removeAll(QString());
        return (parts.join(": ") + '\n' + problem.details).trimmed();
    }

private:
    std::vector<Problem> m_problems;
};

namespace {

constexpr int inset = 6;
constexpr int textLeft = 2 * space::large + space::small;
constexpr int placeWidth = 170;
constexpr int messageFlags = int{Qt::TextWordWrap} | int{Qt::AlignLeft};

class ProblemDelegate : public QStyledItemDelegate {
public:
    ProblemDelegate(ProblemList& view, const ProblemModel& model)
        : QStyledItemDelegate(&view), m_view(view), m_model(model) {}

    QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& index) const override {
        const Problem& problem = m_model.at(index);
        const int title = problem.kind.isEmpty() ? 0 : titleHeight();
        const int details = problem.details.isEmpty() ? 0 : heightOf(problem.details, m_detailFont) + 2;
        return {textLeft, title + heightOf(problem.message, m_view.font()) + details + 2 * inset};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const Problem& problem = m_model.at(index);
        painter->save();
        if (option.state.testFlag(QStyle::State_Selected) || option.state.testFlag(QStyle::State_HasFocus))
            painter->fillRect(option.rect, theme().selection());
        else if (option.state.testFlag(QStyle::State_MouseOver))
            painter->fillRect(option.rect, theme().hover());

        const int top = option.rect.top() + inset;
        const int lineHeight = m_view.fontMetrics().height();
        const QIcon icon = problem.isSequel ? themedIcon("sequel", problem.tone()) : statusIcon(problem.tone());
        icon.paint(painter, space::large, top, space::large, lineHeight);
        QRect area(textLeft, top, textWidth(), option.rect.height());
        if (!problem.kind.isEmpty()) {
            paintTitle(*painter, area, problem);
            area.setTop(top + titleHeight());
        }
        QRect used;
        painter->setFont(m_view.font());
        painter->setPen(theme().text);
        painter->drawText(area, messageFlags, problem.message, &used);
        area.setTop(used.bottom() + 3);
        painter->setFont(m_detailFont);
        painter->setPen(theme().mutedText);
        painter->drawText(area, messageFlags, problem.details);
        painter->setPen(problem.place.file.is_absolute() ? theme().accent : theme().mutedText);
        painter->drawText(
            QRect(area.right() + space::small, top, placeWidth - space::huge, lineHeight),
            Qt::AlignRight | Qt::AlignVCenter,
            painter->fontMetrics().elidedText(placeText(problem.place), Qt::ElideLeft, placeWidth - space::huge));
        if (const QRect link = m_view.debugLinkOf(index); !link.isEmpty()) {
            painter->setFont(m_view.font());
            painter->drawText(link, Qt::AlignRight | Qt::AlignVCenter, ProblemList::tr("Debug"));
            themedIcon("bug", Tone::Accent).paint(painter, link.left(), link.top(), space::large, link.height());
        }
        painter->restore();
    }

private:
    int textWidth() const { return std::max(placeWidth, m_view.viewport()->width() - textLeft - placeWidth); }
    int titleHeight() const { return m_view.fontMetrics().height() + 3; }

    void paintTitle(QPainter& painter, const QRect& area, const Problem& problem) const {
        const QPoint start(area.left(), area.top() + m_view.fontMetrics().ascent());
        painter.setFont(fontFor(TextRole::Strong));
        painter.setPen(theme().color(problem.tone()));
        painter.drawText(start, problem.kind);
        const int advance = painter.fontMetrics().horizontalAdvance(problem.kind) + space::small;
        painter.setFont(fontFor(TextRole::Caption));
        painter.setPen(theme().faintText);
        painter.drawText(start + QPoint(advance, 0), problem.frequency);
    }

    int heightOf(const QString& text, const QFont& font) const {
        return QFontMetrics(font).boundingRect(0, 0, textWidth(), 0, messageFlags, text).height();
    }

    const ProblemList& m_view;
    const ProblemModel& m_model;
    QFont m_detailFont = fontFor(TextRole::SmallCode);
};

} // namespace

ProblemList::ProblemList(const QString& name) : m_model(new ProblemModel(this)) {
    setAccessibleName(name);
    setFrameShape(QFrame::NoFrame);
    setModel(m_model);
    setItemDelegate(new ProblemDelegate(*this, *m_model));
    setMouseTracking(true);
    setWordWrap(true);
    setResizeMode(Adjust);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollMode(ScrollPerPixel);
    setLayoutMode(Batched); // Measuring a thousand wrapped messages at once would stall the window.
    setBatchSize(40);

    const auto choose = [this](const QModelIndex& index) {
        if (const SourcePlace place = m_model->at(index).place; place.file.is_absolute())
            Q_EMIT placeChosen(place);
    };
    connect(this, &QListView::clicked, this, choose);
    connect(this, &QListView::activated, this, choose);
}

QRect ProblemList::debugLinkOf(const QModelIndex& index) const {
    if (!index.isValid() || !m_model->at(index).finding || m_model->at(index).isSequel)
        return {};
    const int width = fontMetrics().horizontalAdvance(tr("Debug")) + space::large + space::tiny;
    const int height = fontMetrics().height() + space::tiny;
    return {viewport()->width() - space::large - 1 - width, visualRect(index).top() + inset + height - 2, width,
            height};
}

void ProblemList::mouseReleaseEvent(QMouseEvent* event) {
    const QModelIndex index = indexAt(event->pos());
    const auto finding = debugLinkOf(index).contains(event->pos()) ? m_model->at(index).finding : nullptr;
    QListView::mouseReleaseEvent(event);
    if (finding)
        Q_EMIT findingChosen(*finding);
}

void ProblemList::keyPressEvent(QKeyEvent* event) {
    const bool asks =
        event->key() == Qt::Key_Return && event->modifiers() == Qt::ShiftModifier && currentIndex().isValid();
    if (const auto finding = asks ? m_model->at(currentIndex()).finding : nullptr)
        Q_EMIT findingChosen(*finding);
    else
        QListView::keyPressEvent(event);
}

void ProblemList::setProblems(std::vector<Problem> problems) {
    m_model->setProblems(std::move(problems));
}

} // namespace kp::ui
