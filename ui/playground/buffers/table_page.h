#pragma once

#include "ui/playground/buffers/buffer_page.h"

class QTableView;
class QToolButton;

namespace kp::ui {

class BufferModel;
class Label;

class TablePage : public BufferPage {
    Q_OBJECT

public:
    explicit TablePage(BufferSource& source);

    void display(const ShownBuffer& shown) override;
    void reveal(std::uint64_t element) override;
    /// After display(): the first page of After, where that is at hand already.
    void offerFirstPage(Bytes page);

private:
    void pick(const QModelIndex& cell, bool wantsCause);

    void showPosition();

    BufferModel* m_model;
    QTableView* m_table;
    QWidget* m_stretches;
    Label* m_position;
    QToolButton* m_earlier;
    QToolButton* m_later;
};

} // namespace kp::ui
