#include "resolver/profile/text/bounded_json.h"

#include "resolver/profile/limits.h"

namespace heatline::text {
namespace {

/// nlohmann's own parser can leave members out too, but then takes quadratic time for an array of objects.
class BoundedTree : public nlohmann::json::json_sax_t {
public:
  using Json = nlohmann::json;

  BoundedTree(Json& root, std::string_view skipped, const std::stop_token& stop)
      : next_(&root), skipped_(skipped), stop_(stop) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t&) override { return add(value); }
  bool string(string_t& value) override { return add(std::move(value)); }
  bool binary(binary_t&) override { return false; }
  bool start_object(size_t) override { return open(Json::object()); }
  bool start_array(size_t) override { return open(Json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t& name) override {
    next_ = open_.back() == nullptr || name == skipped_ ? nullptr : &(*open_.back())[name];
    return true;
  }
  bool parse_error(size_t byte, const std::string&, const Json::exception&) override {
    throw Error("its JSON is damaged or cut short at byte {}", byte).withRemedy("save it again");
  }

private:
  /// Leaves `next_` at the value, or null if it is skipped.
  bool add(Json value) {
    const bool isElement = !open_.empty() && open_.back() != nullptr && open_.back()->is_array();
    if (isElement) next_ = &open_.back()->emplace_back();
    if (next_ == nullptr) return true;
    if (++(isElement && !value.is_string() && value.is_primitive() ? numbers_ : others_) % 65'536 == 0)
      throwIfStopped(stop_);
    if (numbers_ > limits::jsonNumbers || others_ > limits::jsonOthers)
      throw Error("its JSON has more than {} numbers in arrays or {} other values, which is the limit",
                  limits::jsonNumbers, limits::jsonOthers);
    *next_ = std::move(value);
    return true;
  }

  bool open(Json container) {
    if (open_.size() == limits::jsonDepth)
      throw Error("its JSON is nested more than {} deep, which is the limit", limits::jsonDepth);
    add(std::move(container));
    open_.push_back(next_);
    return true;
  }

  bool close() {
    open_.pop_back();
    next_ = nullptr;
    return true;
  }

  /// The arrays and objects around the next value. Those that are skipped are null.
  std::vector<Json*> open_;
  Json* next_;
  std::string_view skipped_;
  const std::stop_token& stop_;
  size_t numbers_ = 0, others_ = 0;
};

}  // namespace

nlohmann::json boundedJson(std::string_view text, std::string_view skipped, const std::stop_token& stop) {
  nlohmann::json root;
  BoundedTree tree(root, skipped, stop);
  nlohmann::json::sax_parse(text, &tree);
  return root;
}

}  // namespace heatline::text
