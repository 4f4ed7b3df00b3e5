#pragma once

#include <utility>

#include "sim/containers/btree_node.h"
#include "sim/memory.h"

namespace headroom::sim {

// A B+ tree of items sorted by Key, each with `kDimensions` values, searchable for the items whose values all
// reach given minima. Internal nodes store the maxima of their subtrees, so a search skips subtrees without a
// match. To search for small values, store and query them negated.
template <class Key, class Item, size_t kDimensions>
class AugmentedBTree {
  using Node = BTreeNode<Key, kDimensions>;
  using Entry = typename Node::Entry;

 public:
  using Values = typename Node::Values;
  struct Result {
    Key key;
    Values values;
    Item* item;
  };

  AugmentedBTree() { maxima_.fill(Node::kNoValue); }
  AugmentedBTree(AugmentedBTree&& other) noexcept
      : maxima_(other.maxima_),
        height_(other.height_),
        root_(std::exchange(other.root_, nullptr)),
        single_(other.single_) {}
  ~AugmentedBTree() { delete_subtree(root_, height_); }

  bool empty() const { return maxima_[0] == Node::kNoValue; }
  bool has_internal_nodes() const { return height_ > 0; }
  const Values& get_maxima() const { return maxima_; }

  void insert(Key key, Values values, Item* item) {
    if (empty()) {
      single_ = {key, item};
      maxima_ = values;
      return;
    }
    if (!root_) root_ = new Node;
    if (single_.item) root_->insert(0, {single_.key, maxima_, std::exchange(single_.item, nullptr)});
    if (root_->size() == Node::kCapacity) {
      Node* old_root = std::exchange(root_, new Node);
      root_->insert(0, make_parent_entry(old_root));
      ++height_;
    }
    // The key of an internal entry is a lower bound of the keys in its subtree.
    Node* node = root_;
    for (int height = height_; height > 0; --height) {
      int index = find_insert_index(*node, key) - 1;
      if (index < 0) node->set_key(++index, key);
      if (kDimensions == 1 && index + 1 < node->size()) sim::prefetch(get_child(*node, index));
      if (get_child(*node, index)->size() == Node::kCapacity) index = split_child(*node, index, key);
      if (kDimensions > 1 || !dominates(node->get_values(index), values))
        node->set_values(index, get_max(node->get_values(index), values));
      node = get_child(*node, index);
    }
    node->insert(find_insert_index(*node, key), {key, values, item});
    maxima_ = get_max(maxima_, values);
  }

  // Returns the next item with at least the erased values, if it is nearby, as a prefetch hint.
  Item* erase(Key key) {
    HEADROOM_ASSERT(!empty() && (!single_.item || single_.key == key));
    if (std::exchange(single_.item, nullptr)) return maxima_.fill(Node::kNoValue), nullptr;
    struct {
      Node* parent;
      int index;
    } path[kMaxHeight];
    Node* node = root_;
    int index = node->get_upper_bound(key) - 1;
    for (int height = height_; height > 0; --height) {
      path[height] = {node, index};
      node = get_child(*node, index);
      index = node->get_upper_bound(key) - 1;
    }
    HEADROOM_ASSERT(index >= 0 && node->get_key(index) == key);
    Item* successor = nullptr;
    if constexpr (kDimensions == 1) {
      successor = find_in_leaf(*node, node->get_values(index), index + 1);
      if (!successor && height_ > 0)
        successor = find_in_next_leaf(*path[1].parent, path[1].index, node->get_values(index));
    }
    node->erase(index);
    for (int height = 1; height <= height_; ++height)
      if (!update_after_erase(*path[height].parent, path[height].index)) return successor;
    for (; height_ > 0 && root_->size() == 1; --height_) delete std::exchange(root_, get_child(*root_, 0));
    maxima_ = root_->get_maxima();
    return successor;
  }

  void clear() {
    delete_subtree(std::exchange(root_, nullptr), std::exchange(height_, 0));
    single_ = {};
    maxima_.fill(Node::kNoValue);
  }

  // Sets the values of every item to `get_values(item)`.
  template <class GetValues>
  void update_values(const GetValues& get_values) {
    if (!empty())
      maxima_ = single_.item ? get_values(*single_.item) : update_values(*root_, height_, get_values);
  }

  // Calls `visit(item)` on the matching items in key order. Returns the first for which it is true.
  template <class Visit>
  Item* find(Values minima, const Visit& visit) const {
    if (!dominates(maxima_, minima) || empty()) return nullptr;
    if (single_.item) return visit(*single_.item) ? single_.item : nullptr;
    return find(*root_, height_, minima, visit);
  }

  // The first matching item of a one-dimensional tree.
  Result find_first(int32_t minimum) const {
    HEADROOM_ASSERT(!empty() && maxima_[0] >= minimum);
    if (single_.item) return {single_.key, maxima_, single_.item};
    const Node* node = root_;
    for (int height = height_; height > 0; --height)
      sim::prefetch(node = get_child(*node, std::countr_zero(node->get_match_mask({minimum}))));
    const int index = std::countr_zero(node->get_match_mask({minimum}));
    return {node->get_key(index), node->get_values(index), get_item(*node, index)};
  }

  // The maximum of the second value over the matching items.
  int32_t find_max_second_value(Values minima) const {
    if (!dominates(maxima_, minima) || empty()) return Node::kNoValue;
    return single_.item ? maxima_[1] : find_max_second_value(*root_, height_, minima, Node::kNoValue);
  }

 private:
  // Each level needs at least four times as many insertions as the level below it.
  static constexpr int kMaxHeight = 24;

  static Node* get_child(const Node& node, int index) { return static_cast<Node*>(node.get_target(index)); }
  static Item* get_item(const Node& leaf, int index) { return static_cast<Item*>(leaf.get_target(index)); }
  static Entry make_parent_entry(Node* node) { return {node->get_key(0), node->get_maxima(), node}; }
  static bool dominates(Values values, Values minima) {
    bool all = true;
    for (size_t dimension = 0; dimension < kDimensions; ++dimension)
      all &= values[dimension] >= minima[dimension];
    return all;
  }
  static Values get_max(Values a, Values b) {
    for (size_t dimension = 0; dimension < kDimensions; ++dimension)
      a[dimension] = std::max(a[dimension], b[dimension]);
    return a;
  }

  // Fast path for job queues, which mostly append.
  static int find_insert_index(const Node& node, Key key) {
    return kDimensions == 1 && node.size() > 0 && key > node.get_key(node.size() - 1)
               ? node.size()
               : node.get_upper_bound(key);
  }

  // Splits the full child at `index`. Returns the index of the child that `key` now belongs in.
  static int split_child(Node& parent, int index, Key key) {
    Node *full = get_child(parent, index), *sibling = new Node;
    // When appending, an even split would leave every node half empty.
    full->move_tail(key > full->get_key(Node::kCapacity - 1) ? Node::kCapacity - 1 : Node::kCapacity / 2,
                    *sibling);
    parent.set_values(index, full->get_maxima());
    parent.insert(index + 1, make_parent_entry(sibling));
    return key < sibling->get_key(0) ? index : index + 1;
  }

  // Merges or deletes the child at `index` if needed. Returns true if the parent's maxima may have changed.
  static bool update_after_erase(Node& parent, int index) {
    Node* child = get_child(parent, index);
    if (child->size() <= Node::kCapacity / 4 && index > 0 &&
        get_child(parent, index - 1)->size() + child->size() <= Node::kCapacity * 3 / 4) {
      child->move_tail(0, *get_child(parent, index - 1));
      parent.set_values(index - 1, get_child(parent, index - 1)->get_maxima());
    }
    if (child->size() == 0) return delete child, parent.erase(index), true;
    const Values before = parent.get_values(index), after = child->get_maxima();
    parent.set_values(index, after);
    return !dominates(after, before);
  }

  // A queue is consumed from the front, so this also prefetches the leaf after the next.
  static Item* find_in_next_leaf(const Node& parent, int index, Values minima) {
    const uint32_t later = parent.get_match_mask(minima) >> index >> 1, second = later & (later - 1);
    if (later == 0) return nullptr;
    if (second != 0) sim::prefetch(get_child(parent, index + 1 + std::countr_zero(second)));
    return find_in_leaf(*get_child(parent, index + 1 + std::countr_zero(later)), minima, 0);
  }

  static Item* find_in_leaf(const Node& leaf, Values minima, int from) {
    const uint32_t mask = leaf.get_match_mask(minima) >> from;
    return mask == 0 ? nullptr : get_item(leaf, from + std::countr_zero(mask));
  }

  template <class Visit>
  static Item* find(const Node& node, int height, Values minima, const Visit& visit) {
    for (uint32_t mask = node.get_match_mask(minima); mask != 0; mask &= mask - 1) {
      const int index = std::countr_zero(mask);
      if (height > 0) {
        if (Item* found = find(*get_child(node, index), height - 1, minima, visit)) return found;
      } else if (visit(*get_item(node, index))) {
        return get_item(node, index);
      }
    }
    return nullptr;
  }

  template <class GetValues>
  static Values update_values(Node& node, int height, const GetValues& get_values) {
    for (int index = 0; index < node.size(); ++index)
      node.set_values(index, height > 0 ? update_values(*get_child(node, index), height - 1, get_values)
                                        : get_values(*get_item(node, index)));
    return node.get_maxima();
  }

  static int32_t find_max_second_value(const Node& node, int height, Values minima, int32_t best) {
    for (uint32_t untried = ~0U; (untried &= node.get_match_mask(minima)) != 0;
         minima[1] = std::max(minima[1], best + 1)) {
      const int index = static_cast<int>(std::bit_width(untried)) - 1;
      untried ^= 1U << index;
      best = height > 0 ? find_max_second_value(*get_child(node, index), height - 1, minima, best)
                        : node.get_values(index)[1];
    }
    return best;
  }

  static void delete_subtree(Node* node, int height) {
    for (int index = 0; node && height > 0 && index < node->size(); ++index)
      delete_subtree(get_child(*node, index), height - 1);
    delete node;
  }

  Values maxima_;
  int height_ = 0;
  Node* root_ = nullptr;
  struct {
    Key key{};
    Item* item = nullptr;
  } single_;  // Most trees hold at most one item, which needs no node.
};

}  // namespace headroom::sim
