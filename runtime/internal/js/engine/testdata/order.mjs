export default async ({ log }) => {
  const order = [];
  await new Promise((resolve) => {
    setTimeout(() => {
      order.push("first timer");
      Promise.resolve().then(() => order.push("its promise job"));
    }, 1);
    setTimeout(() => order.push("second timer"), 1);
    setTimeout(resolve, 20);
    Promise.resolve().then(() => order.push("promise job"));
    order.push("script");
  });
  log("order", order);
};
