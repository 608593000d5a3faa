#pragma once

#include "ui/kit/source_lines.h"

#include <QWidget>

class QTableView;

namespace kp::ui {

class TextTable;

/// The lines on which a kernel's warps spend their time.
class LineShareTable : public QWidget {
    Q_OBJECT

public:
    struct Row {
        SourcePlace place;
        double share = 0;
        QString awaited; ///< Where that is known.
    };

    /// `meaning` explains the shares.
    LineShareTable(const QString& name, std::string meaning);

    void display(std::vector<Row> rows, const SourceLines& lines);

Q_SIGNALS:
    void placeChosen(const kp::ui::SourcePlace& place);

private:
    QTableView* m_table;
    TextTable* m_model;
    std::vector<Row> m_rows;
};

} // namespace kp::ui
