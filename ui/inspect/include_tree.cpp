#include "ui/inspect/include_tree.h"

#include "ui/inspect/parts.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"

#include <QPainter>
#include <QStyledItemDelegate>

namespace kp::ui {
namespace {

enum Role { NoteRole = Qt::UserRole, ToneRole };

/// The file's name, and after it in small print its folder or what has become of it.
class IncludeDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        if (option.state.testFlag(QStyle::State_Selected))
            painter->fillRect(option.rect, option.palette.highlight());
        const auto tone = static_cast<Tone>(index.data(ToneRole).toInt());
        QRect rest = option.rect.adjusted(space::tiny, 0, -space::medium, 0);
        const QIcon icon = tone == Tone::Warning ? statusIcon(tone) : themedIcon("file", Tone::Faint);
        icon.paint(painter, rest.left(), rest.center().y() - 7, space::large, space::large);
        rest.setLeft(rest.left() + space::large + 6);
        const auto write = [&](const QString& text, TextRole role, Tone color) {
            painter->setFont(verbatimFont(role));
            painter->setPen(theme().color(color));
            const QString shown = painter->fontMetrics().elidedText(text, Qt::ElideMiddle, rest.width());
            painter->drawText(rest, Qt::AlignVCenter | Qt::TextSingleLine, shown);
            rest.setLeft(rest.left() + painter->fontMetrics().horizontalAdvance(shown) + space::small);
        };
        painter->save();
        write(index.data().toString(), TextRole::Body, tone);
        write(index.data(NoteRole).toString(), TextRole::Caption, tone == Tone::Warning ? tone : Tone::Faint);
        painter->restore();
    }

    QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
        return {0, controlHeight};
    }
};

void describe(QTreeWidgetItem& item, const IncludedFile& file) {
    QString note = file.isToolkits ? IncludeTree::tr("toolkit") : shortPathText(file.path.parent_path());
    Tone tone = file.isToolkits ? Tone::Muted : Tone::Normal;
    if (file.hasChanged) {
        note = IncludeTree::tr("changed or gone since the build");
        tone = Tone::Warning;
    }
    item.setText(0, pathText(file.path.filename()));
    item.setToolTip(0, plainToolTip(pathText(file.path)));
    item.setData(0, NoteRole, note);
    item.setData(0, Qt::AccessibleDescriptionRole, note);
    item.setData(0, ToneRole, static_cast<int>(tone));
}

} // namespace

IncludeTree::IncludeTree() {
    setAccessibleName(tr("Include tree"));
    setFrameShape(QFrame::NoFrame);
    setHeaderHidden(true);
    setUniformRowHeights(true);
    setIndentation(20);
    setItemDelegate(new IncludeDelegate(this));
}

void IncludeTree::display(std::span<const IncludedFile> files) {
    constexpr std::size_t deepest = 200; // Qt lays out and deletes a tree by recursion.
    clear();
    std::vector<QTreeWidgetItem*> ancestors{invisibleRootItem()};
    for (const IncludedFile& file : files) {
        ancestors.resize(std::min({ancestors.size(), std::size_t{file.depth} + 1, deepest}));
        auto* item = new QTreeWidgetItem(ancestors.back());
        describe(*item, file);
        if (!file.isToolkits || file.hasChanged || file.depth <= 1) {
            for (QTreeWidgetItem* each = item->parent(); each != nullptr; each = each->parent())
                each->setExpanded(true);
        }
        item->setExpanded(!file.isToolkits);
        ancestors.push_back(item);
    }
}

void IncludeTree::drawBranches(QPainter* painter, const QRect& rect, const QModelIndex& index) const {
    if (model()->hasChildren(index)) {
        themedIcon(isExpanded(index) ? "down" : "right", Tone::Faint)
            .paint(painter, rect.right() - 14, rect.center().y() - 6, 14, 14);
    }
}

} // namespace kp::ui
