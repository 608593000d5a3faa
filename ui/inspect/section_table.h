#pragma once

#include "core/binary/binary.h"
#include "ui/kit/widgets/text_table.h"

namespace kp::ui {

/// A binary's sections, the largest first.
class SectionTable : public QTableView {
public:
    SectionTable();

    void setSections(std::vector<BinarySection> sections);

private:
    TextTable* m_model;
};

} // namespace kp::ui
