#pragma once

namespace headroom::condor {

// Fields that an index or cache stores inside the object that it indexes, for cache locality. Any code may
// read them; only Owner may write them.
template <class Owner, class Fields>
class OwnedBy {
 public:
  const Fields* operator->() const { return &fields_; }

 private:
  friend Owner;
  Fields& get_mutable() { return fields_; }

  Fields fields_{};
};

}  // namespace headroom::condor
