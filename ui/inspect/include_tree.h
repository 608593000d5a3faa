#pragma once

#include "core/analysis/inspect/inspection.h"

#include <QTreeWidget>

namespace kp::ui {

/// What a build included, with the changed files marked and the toolkit's own headers folded away.
class IncludeTree : public QTreeWidget {
    Q_OBJECT

public:
    IncludeTree();

    void display(std::span<const IncludedFile> files);

protected:
    void drawBranches(QPainter* painter, const QRect& rect, const QModelIndex& index) const override;
};

} // namespace kp::ui
