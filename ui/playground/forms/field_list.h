#pragma once

#include "core/project/form/launch_form.h"

#include <QWidget>

class QBoxLayout;
class QPushButton;

namespace kp::ui {

class ExpressionField;
class FormRow;

/// The rows for some of the launch form's fields. A row lives as long as its field does, so that showing the form
/// again is cheap and disturbs neither the focus nor the cursor.
class FieldList : public QWidget {
    Q_OBJECT

public:
    /// `prefix` goes before the names that a screen reader speaks.
    explicit FieldList(QString prefix = {});

    /// `folder` is the one that the names of data files start from.
    void display(std::vector<FormField> fields, const fs::path& folder = {});
    /// Returns whether the field is one of these.
    bool focusField(const FieldId& id);

Q_SIGNALS:
    void edited(const kp::FieldId& id, const QString& text);

private:
    struct Row {
        FormRow* row = nullptr;
        ExpressionField* field = nullptr;
    };

    void refresh();
    Row makeFieldRow(const FieldId& id);
    void arrange(std::span<const FormField> shown);

    QString m_prefix;
    fs::path m_folder;
    std::vector<FormField> m_fields;
    std::map<FieldId, Row> m_rows;
    std::vector<FieldId> m_order;
    std::size_t m_mostShown;
    QBoxLayout* m_layout;
    QPushButton* m_more;
};

} // namespace kp::ui
