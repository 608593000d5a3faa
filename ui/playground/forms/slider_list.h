#pragma once

#include "core/project/form/launch_form.h"
#include "core/project/form/slider_range.h"
#include <QWidget>

class QBoxLayout;
class QComboBox;
class QSlider;

namespace kp::ui {

class ExpressionField;
class FormRow;

/// A slider for each variable or scalar argument that has one, and a chooser that adds another.
class SliderList : public QWidget {
    Q_OBJECT

public:
    SliderList();

    void display(const LaunchForm& form, const std::vector<NamedText>& sliders);

Q_SIGNALS:
    /// A range was changed, added or removed.
    void edited(const kp::FieldId& id, const QString& text);
    void slid(const kp::FieldId& id, const QString& value);

private:
    struct Row {
        FormRow* row = nullptr;
        QSlider* slider = nullptr;
        ExpressionField* rangeField = nullptr;
        FieldId target;
        SliderRange range;
    };

    Row makeSliderRow(const std::string& name);
    static void fill(Row& row, const std::string& range, const std::string* value);

    std::map<std::string, Row> m_rows;
    QBoxLayout* m_column;
    QComboBox* m_adder;
    FormRow* m_adderRow;
};

} // namespace kp::ui
