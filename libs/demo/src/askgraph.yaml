# The askgraph demo: a generated company that sells through live streams. Amounts are in yuan.
sources:
  demo: sqlite:demo.sqlite

# Samples, for questions about lineage. They are never run.
etl: {scripts: etl, dialect: hive}

datasets:
  # Live commerce

  orders:
    table: orders
    description: Every order is paid for, and is placed during a live session.
    names: [order, 订单]
    key: [order_id]
    time: ordered_on
    fields:
      order_id: {role: id, names: [订单号, 订单编号]}
      session_id: {role: id}
      customer_id: {role: id}
      ordered_on: {role: time, names: [order date, ordered, placed, 下单日期, 下单]}
      shipped_on: {role: time, names: [ship date, shipped, 发货日期, 发货], description: Empty until the order ships.}
      payment_method:
        names: [payment type, 支付方式, 付款方式]
        values:
          Alipay: [支付宝]
          WeChat Pay: [WeChat, 微信支付, 微信]
          Bank Card: [card, 银行卡]
      order_total: {role: measure, unit: CNY, names: [order size, 单笔金额]}

  order_items:
    table: order_items
    description: One product on one order.
    names: [order line, line item, 订单明细, 订单行]
    key: [order_item_id]
    fields:
      order_item_id: {role: id}
      order_id: {role: id}
      product_id: {role: id}
      quantity: {role: measure, names: [qty, 购买数量]}
      selling_price: {role: measure, unit: CNY, names: [成交价]}
      line_amount: {role: measure, unit: CNY, names: [明细金额]}
      line_cost: {role: measure, unit: CNY, names: [明细成本]}

  live_sessions:
    table: live_sessions
    description: One host streaming on one channel on one day.
    names: [session, live stream, livestream, stream, 直播场次, 场次, 直播]
    key: [session_id]
    time: streamed_on
    fields:
      session_id: {role: id, names: [场次编号]}
      host_id: {role: id}
      campaign_id: {role: id}
      channel:
        names: [platform, sales channel, 渠道, 平台, 销售渠道]
        values:
          Douyin: [抖音]
          Taobao: [Taobao Live, 淘宝, 淘宝直播]
          Kuaishou: [快手]
      streamed_on: {role: time, names: [session date, streamed, 直播日期, 开播日期]}
      duration_minutes: {role: measure, unit: minutes, names: [duration, session length, 单场时长, 时长]}
      audience: {role: measure, names: [audience size, 场观]}

  hosts:
    table: hosts
    names: [host, streamer, anchor, 主播]
    key: [host_id]
    label: host_name
    fields:
      host_id: {role: id}
      host_name:
        names: [主播名称, 主播昵称]
        values:
          PixelPanda: [像素熊猫]
          TurboTofu: [涡轮豆腐]
          VelvetOtter: [丝绒水獭]
          DiscoDumpling: [迪斯科饺子]
          CosmicKoi: [宇宙锦鲤]
          NeonLychee: [霓虹荔枝]
          MangoComet: [芒果彗星]
          BobaRocket: [奶茶火箭]
          JadeGecko: [翡翠壁虎]
          SunnyYak: [阳光牦牛]
          MochiFalcon: [麻薯猎鹰]
      agency:
        names: [MCN, 机构, 经纪公司]
        values: {Starloom: [星织], Glowcast: [光播], Hypewell: [热井]}
      joined_on: {role: time, names: [debut date, joined, 入驻日期, 入驻]}

  refunds:
    table: refunds
    description: One order item refunded in full, within 7 days of the order.
    names: [refund, 退款, 退款记录]
    key: [refund_id]
    time: refunded_on
    fields:
      refund_id: {role: id}
      order_item_id: {role: id}
      session_id: {role: id}
      refunded_on: {role: time, names: [refund date, 退款日期]}
      refund_reason:
        names: [退款原因]
        values:
          Changed Mind: [不想要了]
          Not As Described: [与描述不符]
          Defective: [商品瑕疵]
          Damaged: [运输破损]
      refund_size: {column: refund_amount, role: measure, unit: CNY, names: [单笔退款]}

  gmv_reports:
    table: live_gmv
    description: The GMV that the channel reports for each session.
    names: [GMV report, GMV报表, GMV记录]
    key: [report_id]
    time: reported_on
    fields:
      report_id: {role: id}
      session_id: {role: id}
      reported_on: {role: time, names: [report date, 上报日期]}
      reported_amount: {column: gmv, role: measure, unit: CNY, names: [上报金额]}

  order_ledger:
    table: order_amount
    description: The total that the order system books for each session. It should match the GMV report.
    names: [ledger entry, order record, 订单台账, 订单记录]
    key: [entry_id]
    time: booked_on
    fields:
      entry_id: {role: id}
      session_id: {role: id}
      booked_on: {role: time, names: [booking date, booked, 入账日期]}
      entry_amount: {column: amount, role: measure, unit: CNY, names: [单笔入账]}

  settlements:
    table: settlements
    description: The channel's payout for one session, which should be GMV less the fee and refunds. A session has none until it is paid.
    names: [settlement, payout, 结算, 结算单]
    key: [settlement_id]
    time: settle_date
    fields:
      settlement_id: {role: id}
      session_id: {role: id}
      expected_date: {role: time, names: [due date, 应结算日期, 预计结算日期]}
      settle_date: {role: time, names: [settlement date, settled, 结算日期]}
      settlement_base: {column: gmv, role: measure, unit: CNY, names: [结算基数]}
      fee_charged: {column: platform_fee, role: measure, unit: CNY, names: [单笔服务费]}
      refund_deduction: {role: measure, unit: CNY, names: [退款扣除额]}
      payout_size: {column: settle_amount, role: measure, unit: CNY, names: [单笔结算]}

  commissions:
    table: commissions
    description: The host's cut of one session's GMV.
    names: [commission record, 分佣记录, 佣金记录]
    key: [commission_id]
    time: earned_on
    fields:
      commission_id: {role: id}
      session_id: {role: id}
      earned_on: {role: time, names: [commission date, 分佣日期]}
      applied_rate: {column: commission_rate, role: measure, names: [单场分佣比例], description: "A fraction: 0.12 is 12%."}
      commission_size: {column: commission_amount, role: measure, unit: CNY, names: [单场佣金]}

  # Customers

  customers:
    table: customers
    names: [customer, user, shopper, 客户, 用户, 顾客]
    key: [customer_id]
    label: nickname
    time: signed_up_on
    fields:
      customer_id: {role: id, names: [客户编号]}
      nickname: {names: [customer name, 客户名称, 客户昵称]}
      email: {names: [email address, 邮箱]}
      region:
        names: [area, 大区, 地区, 区域]
        values:
          East: [East China, eastern, 华东, 东部]
          South: [South China, southern, 华南, 南部]
          North: [North China, northern, 华北, 北部]
          West: [West China, western, 华西, 西部, 西南]
      city:
        names: [城市]
        values:
          Shanghai: [上海]
          Hangzhou: [杭州]
          Nanjing: [南京]
          Guangzhou: [广州]
          Shenzhen: [深圳]
          Nanning: [南宁]
          Beijing: [北京]
          Tianjin: [天津]
          Taiyuan: [太原]
          Chengdu: [成都]
          Chongqing: [重庆]
          Kunming: [昆明]
      tier:
        names: [customer tier, membership tier, membership level, 会员等级, 客户等级]
        values: {Bronze: [铜卡, 铜卡会员], Silver: [银卡, 银卡会员], Gold: [金卡, 金卡会员]}
      signed_up_on: {role: time, names: [signup date, signed up, registered, 注册日期, 注册]}

  customer_tags:
    table: customer_tags
    description: A customer can have several tags, or none.
    names: [tagging, 标签记录]
    key: [tag_id]
    fields:
      tag_id: {role: id}
      customer_id: {role: id}
      tag:
        names: [标签, 客户标签, 用户标签]
        values:
          Bargain Hunter: [价格敏感]
          Night Owl: [夜猫子]
          Trendsetter: [潮流达人]
          Gift Giver: [送礼达人]

  customer_logins:
    table: customer_logins
    names: [login, 登录, 登录记录]
    key: [login_id]
    time: logged_in_on
    fields:
      login_id: {role: id}
      customer_id: {role: id}
      logged_in_on: {role: time, names: [login date, 登录日期]}
      device:
        names: [设备, 登录设备]
        values: {Android: [安卓], iOS: [iPhone, 苹果], Desktop: [PC, 电脑]}

  # Products

  products:
    table: products
    names: [product, item, SKU, 商品, 产品]
    key: [product_id]
    label: product_name
    fields:
      product_id: {role: id}
      category_id: {role: id}
      supplier_id: {role: id}
      warehouse_id: {role: id}
      product_name:
        names: [商品名称, 产品名称]
        values:
          Dewlo Serum: [serum, 精华液]
          Velvo Lipstick: [lipstick, 口红]
          Mistra Perfume: [perfume, 香水]
          Aqualo Face Mask: [face mask, 面膜]
          Solby Sunscreen: [sunscreen, 防晒霜]
          Noctia Eye Cream: [eye cream, 眼霜]
          Puffo Jacket: [jacket, 羽绒服]
          Knitto Sweater: [sweater, 毛衣]
          Stridr Sneakers: [sneakers, 休闲鞋]
          Denimo Jeans: [jeans, 牛仔裤]
          Cottly Shirt: [shirt, 衬衫]
          Woolo Scarf: [scarf, 围巾]
          Sonique Earbuds: [earbuds, 耳机]
          Tikko Smartwatch: [smartwatch, 智能手表]
          Boomlet Speaker: [speaker, 音箱]
          Voltix Charger: [charger, 充电器]
          Clacko Keyboard: [keyboard, 键盘]
          Juicr Power Bank: [power bank, 充电宝]
          Crispo Air Fryer: [air fryer, 空气炸锅]
          Snoozo Duvet: [duvet, 羽绒被]
          Lumio Lamp: [lamp, 台灯]
          Bubblo Kettle: [kettle, 电水壶]
          Sizzlo Wok: [wok, 炒锅]
          Fluffo Towel: [towel, 毛巾]
          Steepo Oolong: [oolong, 乌龙茶]
          Crunchio Nuts: [nuts, 坚果]
          Feasto Hamper: [hamper, 礼盒]
          Roastio Coffee: [coffee, 咖啡]
          Buzzo Honey: [honey, 蜂蜜]
          Cocobo Chocolate: [chocolate, 巧克力]
          Swisho Racket: [racket, 球拍]
          Campo Tent: [tent, 帐篷]
          Flexo Yoga Mat: [yoga mat, 瑜伽垫]
          Trekko Backpack: [backpack, 背包]
          Hefto Dumbbells: [dumbbells, 哑铃]
          Sippo Flask: [flask, 保温杯]
      list_price: {role: measure, unit: CNY, names: [price, unit price, 标价, 价格, 单价]}
      unit_cost: {role: measure, unit: CNY, names: [cost price, 成本价, 进价]}

  categories:
    table: product_categories
    names: [category, product category, 品类, 类目, 类别, 商品类别]
    key: [category_id]
    label: category_name
    fields:
      category_id: {role: id}
      category_name:
        names: [品类名称]
        values:
          Beauty: [cosmetics, 美妆]
          Apparel: [clothing, clothes, 服饰, 服装]
          Electronics: [数码, 电子产品]
          Homeware: [home goods, 家居]
          Food: [groceries, 食品]
          Sports: [运动户外, 运动]

  price_changes:
    table: product_price_history
    names: [price history, 调价记录, 价格历史]
    key: [price_change_id]
    time: repriced_on
    fields:
      price_change_id: {role: id}
      product_id: {role: id}
      repriced_on: {column: changed_on, role: time, names: [repriced, 调价日期]}
      old_price: {role: measure, unit: CNY, names: [调整前价格]}
      new_price: {role: measure, unit: CNY, names: [调整后价格]}

  stock_records:
    table: product_inventory
    description: Today's stock of each product. There is no history.
    names: [inventory record, 库存记录]
    key: [inventory_id]
    fields:
      inventory_id: {role: id}
      product_id: {role: id}
      on_hand: {role: measure, names: [在库数量]}
      reorder_level: {role: measure, names: [reorder point, 补货点]}
      value_at_cost: {role: measure, unit: CNY, names: [在库成本]}

  # Marketing

  campaigns:
    table: campaigns
    description: A week of promoted sessions. Most sessions belong to no campaign.
    names: [campaign, promotion, 营销活动, 活动]
    key: [campaign_id]
    label: campaign_code
    time: starts_on
    fields:
      campaign_id: {role: id}
      campaign_code: {names: [campaign name, 活动编号, 活动名称]}
      campaign_type:
        names: [活动类型]
        values: {Flash Deal: [秒杀], Brand Showcase: [品牌专场], Clearance: [清仓]}
      starts_on: {role: time, names: [campaign start, 活动开始日期]}
      ends_on: {role: time, names: [campaign end, 活动结束日期]}

  budget_lines:
    table: campaign_budgets
    names: [budget item, 预算明细]
    key: [budget_id]
    fields:
      budget_id: {role: id}
      campaign_id: {role: id}
      budget_purpose:
        names: [预算用途]
        values: {Media Buying: [媒体采买], Giveaways: [赠品], Set Design: [布景]}
      planned_amount: {role: measure, unit: CNY, names: [计划金额]}

  ads:
    table: ad_spend
    description: Traffic bought for one session.
    names: [advert, advertisement, 广告, 投放记录]
    key: [ad_id]
    time: advertised_on
    fields:
      ad_id: {role: id}
      session_id: {role: id}
      advertised_on: {role: time, names: [ad date, 投放日期]}
      ad_format:
        names: [ad type, 广告形式, 广告类型]
        values: {Short Video: [短视频], Search Keyword: [搜索词], Banner: [横幅]}
      times_shown: {role: measure, names: [单次投放曝光]}
      times_clicked: {role: measure, names: [单次投放点击]}
      ad_charge: {role: measure, unit: CNY, names: [单次投放费用]}

  coupons:
    table: coupon_records
    description: Coupons that were used. The channel funds them, so they do not reduce GMV.
    names: [coupon, voucher, 优惠券]
    key: [coupon_id]
    time: redeemed_on
    fields:
      coupon_id: {role: id}
      order_id: {role: id}
      redeemed_on: {role: time, names: [redemption date, redeemed, 核销日期]}
      coupon_type:
        names: [优惠券类型]
        values: {Room Voucher: [直播间券], Loyalty Voucher: [会员券], Lucky Draw: [抽奖券]}
      face_value: {role: measure, unit: CNY, names: [面额]}

  # Supply chain

  suppliers:
    table: suppliers
    names: [supplier, vendor, 供应商]
    key: [supplier_id]
    label: supplier_name
    fields:
      supplier_id: {role: id}
      supplier_name:
        names: [供应商名称]
        values:
          Makewell: [美造]
          Craftory: [匠坊]
          Goodsmith: [良匠]
          Sourcely: [源选]
          Fabrico: [织造社]
          Tradeloom: [贸织]
          Bulkora: [博仓达]
      payment_term_days: {role: measure, unit: days, names: [payment terms, 账期]}

  warehouses:
    table: warehouses
    description: Each product is kept in one warehouse.
    names: [warehouse, depot, 仓库]
    key: [warehouse_id]
    label: warehouse_name
    fields:
      warehouse_id: {role: id}
      warehouse_name:
        names: [仓库名称]
        values: {Harbor Depot: [港湾仓], Lakeside Depot: [湖畔仓], Hilltop Depot: [山顶仓], Canal Depot: [运河仓]}
      floor_space: {role: measure, unit: m², names: [仓库面积]}

  purchase_orders:
    table: purchase_orders
    description: Stock bought from a supplier.
    names: [PO, 采购单, 采购订单]
    key: [purchase_order_id]
    time: procured_on
    fields:
      purchase_order_id: {role: id, names: [采购单号]}
      product_id: {role: id}
      procured_on: {role: time, names: [procurement date, 采购日期]}
      procured_quantity: {role: measure, names: [采购数量]}
      procured_amount: {role: measure, unit: CNY, names: [单笔采购额]}

  deliveries:
    table: logistics_records
    description: A purchase order on its way from the supplier to the warehouse.
    names: [delivery, inbound delivery, logistics record, 物流记录, 运单]
    key: [delivery_id]
    time: dispatched_on
    fields:
      delivery_id: {role: id}
      purchase_order_id: {role: id}
      carrier:
        names: [承运商, 物流公司]
        values: {Swiftly: [迅达], Cargoroo: [袋鼠货运], Haulix: [豪力]}
      dispatched_on: {role: time, names: [dispatch date, dispatched, 发运日期]}
      received_on: {role: time, names: [arrival date, received, 到货日期, 到货], description: Empty until the goods arrive.}
      transit_days: {role: measure, unit: days, names: [transit time, 运输天数]}
      freight_charge: {role: measure, unit: CNY, names: [单笔运费]}

  # Finance

  bills:
    table: finance_bills
    names: [bill, 账单]
    key: [bill_id]
    time: billed_on
    fields:
      bill_id: {role: id}
      billed_on: {role: time, names: [bill date, billed, 账单日期]}
      bill_paid_on: {column: paid_on, role: time, names: [bill payment date, 账单支付日期], description: Empty until the bill is paid.}
      cost_center:
        names: [cost centre, department, 成本中心, 部门]
        values: {Studio: [演播室], Fulfilment: [fulfillment, 履约], Technology: [技术], Administration: [行政]}
      bill_amount: {role: measure, unit: CNY, names: [账单金额]}

  tax_records:
    table: tax_records
    description: Filed on the first of each month, for the month before.
    names: [tax filing, 税务记录, 纳税记录]
    key: [tax_record_id]
    time: filed_on
    fields:
      tax_record_id: {role: id}
      filed_on: {role: time, names: [filing date, 申报日期]}
      tax_type:
        names: [税种]
        values: {VAT: [value added tax, 增值税], Surcharge: [附加税]}
      tax_base: {role: measure, unit: CNY, names: [计税基数]}
      tax_due: {role: measure, unit: CNY, names: [应纳税额]}

  bank_statements:
    table: bank_statements
    description: The operating account, which receives the settlements and pays the bills and taxes.
    names: [bank transaction, 银行流水]
    key: [statement_id]
    time: posted_on
    fields:
      statement_id: {role: id}
      posted_on: {role: time, names: [posting date, 记账日期]}
      transaction_type:
        names: [流水类型]
        values: {Payout Deposit: [结算到账], Bill Payment: [账单付款], Tax Remittance: [缴税]}
      credited: {role: measure, unit: CNY, names: [贷方金额]}
      debited: {role: measure, unit: CNY, names: [借方金额]}

  # Support

  complaints:
    table: complaints
    names: [complaint, 投诉, 客诉]
    key: [complaint_id]
    time: complained_on
    fields:
      complaint_id: {role: id}
      order_id: {role: id}
      complained_on: {role: time, names: [complaint date, 投诉日期]}
      resolved_on: {role: time, names: [resolution date, resolved, 解决日期], description: Empty until the complaint is resolved.}
      days_to_resolve: {role: measure, unit: days, names: [resolution time, 处理天数]}
      complaint_type:
        names: [complaint reason, 投诉类型, 投诉原因]
        values:
          Slow Shipping: [物流太慢]
          Poor Quality: [质量问题]
          Misleading Pitch: [误导宣传]
          Rude Service: [态度恶劣]

  followups:
    table: complaint_followups
    names: [follow-up, complaint follow-up, 跟进记录, 投诉跟进]
    key: [followup_id]
    time: followed_up_on
    fields:
      followup_id: {role: id}
      complaint_id: {role: id}
      followed_up_on: {role: time, names: [follow-up date, 跟进日期]}
      contact_method:
        names: [跟进方式]
        values: {Online Chat: [在线客服], Phone Call: [电话], Text Message: [SMS, 短信]}

  surveys:
    table: satisfaction_surveys
    names: [satisfaction survey, review, 满意度调查, 问卷, 评价]
    key: [survey_id]
    time: surveyed_on
    fields:
      survey_id: {role: id}
      order_id: {role: id}
      surveyed_on: {role: time, names: [survey date, 评价日期]}
      stars: {role: measure, names: [rating, 星级, 评分], description: From 1 to 5.}

  # Operations

  contracts:
    table: host_contracts
    names: [host contract, 合同, 主播合同]
    key: [contract_id]
    time: signed_on
    fields:
      contract_id: {role: id}
      host_id: {role: id}
      signed_on: {role: time, names: [contract date, 签约日期, 签约]}
      terminated_on: {role: time, names: [termination date, terminated, 解约日期, 解约], description: Empty while the contract runs.}
      agreed_rate: {role: measure, names: [contract rate, 合同分佣比例], description: "A fraction: 0.12 is 12%."}

  platform_rules:
    table: platform_rules
    names: [rule, 平台规则, 规则]
    key: [rule_id]
    label: rule_name
    fields:
      rule_id: {role: id}
      rule_name:
        names: [规则名称]
        values:
          Fee Schedule: [收费标准]
          Return Window: [退货期限]
          Payout Term: [结算周期]
          Grace Period: [宽限期]
          Booking Tolerance: [入账容差]
          Commission Cap: [分佣上限]
      threshold: {role: measure, names: [阈值], description: A number of days or a fraction.}

  # Risk

  risk_alerts:
    table: risk_alerts
    names: [alert, risk flag, 风控预警, 风险预警, 风控标记]
    key: [alert_id]
    time: raised_on
    fields:
      alert_id: {role: id}
      host_id: {role: id}
      raised_on: {role: time, names: [alert date, 预警日期]}
      alert_type:
        names: [risk type, 预警类型, 风险类型]
        values: {Exaggerated Claims: [夸大宣传], Bot Traffic: [虚假流量], Suspected Brushing: [疑似刷单, 刷单]}
      severity:
        names: [risk level, 风险等级, 严重程度]
        values: {Minor: [低风险], Moderate: [中风险], Critical: [高风险]}

  blacklist:
    table: blacklist
    names: [ban, 黑名单]
    key: [ban_id]
    time: banned_on
    fields:
      ban_id: {role: id}
      customer_id: {role: id}
      banned_on: {role: time, names: [ban date, banned, 拉黑日期]}
      ban_reason:
        names: [拉黑原因]
        values: {Voucher Abuse: [薅羊毛], Chargeback Fraud: [恶意拒付], Harassment: [骚扰]}

  # Audit

  operation_logs:
    table: operation_logs
    names: [audit log, log entry, 操作日志, 审计日志]
    key: [log_id]
    time: logged_on
    fields:
      log_id: {role: id}
      logged_on: {role: time, names: [log date, 操作日期]}
      operator: {names: [操作人, 操作员]}
      operation:
        names: [operation type, 操作类型]
        values:
          File Export: [文件导出]
          Listing Edit: [编辑链接]
          Schedule Edit: [修改排期]
          Permission Grant: [授予权限]

  sync_tasks:
    table: data_sync_tasks
    description: The daily copy of the orders. A failed attempt is repeated the same day.
    names: [data sync task, sync, 同步任务, 数据同步]
    key: [sync_id]
    time: synced_on
    fields:
      sync_id: {role: id}
      synced_on: {role: time, names: [sync date, 同步日期]}
      sync_outcome:
        names: [sync status, 同步状态, 同步结果]
        values: {Succeeded: [successful, 成功], Failed: [失败]}
      rows_copied: {role: measure, names: [同步行数]}

# The joins form no loop, so there is at most one path between two datasets. That is why a refund
# reaches its session through its order, although it has a session_id of its own.
joins:
  - {from: order_items.order_id, to: orders.order_id}
  - {from: order_items.product_id, to: products.product_id}
  - {from: orders.session_id, to: live_sessions.session_id}
  - {from: orders.customer_id, to: customers.customer_id}
  - {from: live_sessions.host_id, to: hosts.host_id}
  - {from: live_sessions.campaign_id, to: campaigns.campaign_id}
  - {from: refunds.order_item_id, to: order_items.order_item_id}
  - {from: gmv_reports.session_id, to: live_sessions.session_id}
  - {from: order_ledger.session_id, to: live_sessions.session_id}
  - {from: settlements.session_id, to: live_sessions.session_id}
  - {from: commissions.session_id, to: live_sessions.session_id}
  - {from: customer_tags.customer_id, to: customers.customer_id}
  - {from: customer_logins.customer_id, to: customers.customer_id}
  - {from: products.category_id, to: categories.category_id}
  - {from: products.supplier_id, to: suppliers.supplier_id}
  - {from: products.warehouse_id, to: warehouses.warehouse_id}
  - {from: price_changes.product_id, to: products.product_id}
  - {from: stock_records.product_id, to: products.product_id}
  - {from: budget_lines.campaign_id, to: campaigns.campaign_id}
  - {from: ads.session_id, to: live_sessions.session_id}
  - {from: coupons.order_id, to: orders.order_id}
  - {from: purchase_orders.product_id, to: products.product_id}
  - {from: deliveries.purchase_order_id, to: purchase_orders.purchase_order_id}
  - {from: complaints.order_id, to: orders.order_id}
  - {from: followups.complaint_id, to: complaints.complaint_id}
  - {from: surveys.order_id, to: orders.order_id}
  - {from: contracts.host_id, to: hosts.host_id}
  - {from: risk_alerts.host_id, to: hosts.host_id}
  - {from: blacklist.customer_id, to: customers.customer_id}

metrics:
  # "Revenue" and "收入" name both of the first two on purpose: askgraph asks which one is meant.
  gmv:
    description: The value of everything ordered, before refunds.
    expr: SUM(order_items.line_amount)
    factors: [viewers, conversion_rate, average_order_value]
    names: [GMV, sales, gross sales, gross revenue, gross merchandise value, turnover, revenue, 销售额, 成交额, 成交金额, 销售金额, 收入]
    format: {type: amount, unit: CNY}
  net_revenue:
    description: GMV less the refunds paid in the same period.
    expr: gmv - refund_amount
    names: [net revenue, net sales, revenue, 净收入, 净销售额, 收入]
    format: {type: amount, unit: CNY}
  order_count:
    expr: COUNT(orders.order_id)
    names: [orders, number of orders, order volume, 订单数, 订单量, 订单数量, 单量]
    format: integer
  units_sold:
    expr: SUM(order_items.quantity)
    names: [units, quantity sold, sales volume, 销量, 销售量, 销售件数]
    format: integer
  buyers:
    description: Customers with at least one order.
    expr: COUNT(DISTINCT orders.customer_id)
    names: [paying customers, active customers, 购买人数, 买家数, 下单人数]
    format: integer
  average_order_value:
    expr: gmv / order_count
    names: [average order value, AOV, 客单价]
    format: {type: amount, unit: CNY}
  cost_of_goods:
    expr: SUM(order_items.line_cost)
    names: [cost of goods sold, COGS, 销售成本, 商品成本]
    format: {type: amount, unit: CNY}
  gross_profit:
    description: GMV less the cost of the goods, before refunds.
    expr: gmv - cost_of_goods
    names: [gross profit, profit, 毛利, 毛利润, 利润]
    format: {type: amount, unit: CNY}
  gross_margin:
    expr: gross_profit / gmv
    names: [gross margin, margin, profit margin, 毛利率, 利润率]
    format: percent
  refund_amount:
    description: Counted on the day of the refund.
    expr: SUM(refunds.refund_size)
    names: [refund amount, refunds, refunded amount, 退款金额, 退款额]
    format: {type: amount, unit: CNY}
    best: low
  refund_count:
    expr: COUNT(refunds.refund_id)
    names: [number of refunds, 退款笔数, 退款单数]
    format: integer
    best: low
  refund_rate:
    description: Refunds paid in a period, as a share of that period's GMV.
    expr: refund_amount / gmv
    names: [refund rate, return rate, 退款率, 退货率]
    format: percent
    best: low
  new_customers:
    description: Customers by the day that they signed up.
    expr: COUNT(customers.customer_id)
    names: [new users, signups, 新客数, 新增客户数, 新增用户数]
    format: integer

  session_count:
    expr: COUNT(live_sessions.session_id)
    names: [number of sessions, 场次数, 直播场数, 直播场次数]
    format: integer
  viewers:
    description: Someone who watches two sessions counts twice.
    expr: SUM(live_sessions.audience)
    names: [views, 观看人数, 观看人次, 观看量]
    format: integer
  hours_streamed:
    expr: SUM(live_sessions.duration_minutes) / 60
    names: [streaming hours, airtime, 直播时长]
    format: {type: number, unit: hours, decimals: 1}
  conversion_rate:
    description: Orders for each viewer.
    expr: order_count / viewers
    names: [conversion, 转化率]
    format: percent

  reported_gmv:
    description: GMV as the channels report it, session by session.
    expr: SUM(gmv_reports.reported_amount)
    names: [reported GMV, live GMV, 直播GMV, 上报GMV]
    format: {type: amount, unit: CNY}
  order_amount:
    description: Sales as the order system books them, session by session.
    expr: SUM(order_ledger.entry_amount)
    names: [booked amount, 订单金额, 入账金额]
    format: {type: amount, unit: CNY}
  settled_amount:
    expr: SUM(settlements.payout_size)
    names: [settlement amount, 结算金额, 结算额]
    format: {type: amount, unit: CNY}
  platform_fees:
    expr: SUM(settlements.fee_charged)
    names: [fees, 平台服务费, 平台费, 服务费]
    format: {type: amount, unit: CNY}
    best: low
  commission_amount:
    expr: SUM(commissions.commission_size)
    names: [commission, host commission, 佣金, 分佣金额, 佣金金额]
    format: {type: amount, unit: CNY}
  commission_rate:
    expr: commission_amount / reported_gmv
    names: [commission ratio, 分佣比例, 佣金率, 佣金比例]
    format: percent

  ad_spend:
    expr: SUM(ads.ad_charge)
    names: [advertising spend, ad cost, marketing spend, 广告花费, 广告费, 投放费用]
    format: {type: amount, unit: CNY}
  impressions:
    expr: SUM(ads.times_shown)
    names: [ad impressions, 曝光量]
    format: integer
  clicks:
    expr: SUM(ads.times_clicked)
    names: [ad clicks, 点击量]
    format: integer
  click_through_rate:
    expr: clicks / impressions
    names: [CTR, 点击率]
    format: percent
  return_on_ad_spend:
    description: All GMV, whether advertised or not, for each yuan of advertising.
    expr: gmv / ad_spend
    names: [ROAS, 投产比]
    format: number
  campaign_budget:
    expr: SUM(budget_lines.planned_amount)
    names: [budget, 预算, 活动预算]
    format: {type: amount, unit: CNY}
  coupon_discount:
    expr: SUM(coupons.face_value)
    names: [discounts, 优惠金额, 优惠券金额]
    format: {type: amount, unit: CNY}

  units_in_stock:
    expr: SUM(stock_records.on_hand)
    names: [stock, inventory, stock level, 库存, 库存量]
    format: integer
  inventory_value:
    description: Today's stock at cost.
    expr: SUM(stock_records.value_at_cost)
    names: [stock value, 库存金额, 库存价值]
    format: {type: amount, unit: CNY}
  procurement_spend:
    expr: SUM(purchase_orders.procured_amount)
    names: [purchasing spend, 采购金额, 采购额]
    format: {type: amount, unit: CNY}
  freight_cost:
    expr: SUM(deliveries.freight_charge)
    names: [freight, logistics cost, 运费, 物流费用]
    format: {type: amount, unit: CNY}
    best: low

  operating_expenses:
    expr: SUM(bills.bill_amount)
    names: [expenses, opex, 运营费用, 费用支出]
    format: {type: amount, unit: CNY}
    best: low
  tax_amount:
    expr: SUM(tax_records.tax_due)
    names: [tax, 税额, 税费]
    format: {type: amount, unit: CNY}
  net_cash_flow:
    expr: SUM(bank_statements.credited) - SUM(bank_statements.debited)
    names: [cash flow, 净现金流, 现金流]
    format: {type: amount, unit: CNY}

  complaint_count:
    expr: COUNT(complaints.complaint_id)
    names: [complaints, number of complaints, 投诉数, 投诉量]
    format: integer
    best: low
  complaint_rate:
    expr: complaint_count / order_count
    names: [投诉率, 客诉率]
    format: percent
    best: low
  satisfaction:
    description: The average of 1 to 5 stars.
    expr: AVG(surveys.stars)
    names: [satisfaction score, customer satisfaction, CSAT, 满意度]
    format: number
  alert_count:
    expr: COUNT(risk_alerts.alert_id)
    names: [number of alerts, 预警数, 预警次数]
    format: integer
    best: low

filters:
  coastal:
    names: [the coast, 沿海, 沿海地区]
    where: "customers.region IN ('East', 'South')"
  unshipped:
    names: [not yet shipped, 未发货, 待发货]
    where: "orders.shipped_on IS NULL"
  low_stock:
    names: [below reorder level, 库存不足, 需补货]
    where: "stock_records.on_hand < stock_records.reorder_level"
  unresolved:
    names: [not yet resolved, 未解决]
    where: "complaints.resolved_on IS NULL"
  unpaid:
    names: [not yet paid, 未付款]
    where: "bills.bill_paid_on IS NULL"

reconciliations:
  late_settlement:
    rule: DATE_DIFF('day', expected_date, settle_date) <= 8
    dataset: settlements
    by: live_sessions
    names: [paid late, 结算超期, 打款超期]
  miscalculated_settlement:
    rule: payout_size = settlement_base - fee_charged - refund_deduction
    dataset: settlements
    by: live_sessions
    names: [结算金额计算错误, 结算错误]
  undeducted_refund:
    rule: SUM(settlements.refund_deduction) = COALESCE(refund_amount, 0)
    by: live_sessions
    names: [no refund deduction, refund not subtracted, 退款未扣除, 退款未扣, 退款未扣减, 退款未减]
  excessive_commission:
    rule: commission_rate <= 0.3
    by: live_sessions
    names: [excessive commission rate, 分佣比例过高, 佣金过高, 分佣过高]

roles:
  regional_manager:                 # the sales of one region, without costs
    datasets: [orders, order_items, refunds, customers, live_sessions, hosts, products, categories]
    metrics: [gmv, net_revenue, order_count, units_sold, buyers, average_order_value, refund_amount, refund_count, refund_rate, new_customers]
    rows: {customers: "region = :region"}
    columns: {customers.email: mask, products.unit_cost: hide, order_items.line_cost: hide}
  channel_manager:                  # the sessions, sales and payouts of one channel
    datasets: [orders, order_items, refunds, customers, live_sessions, hosts, products, categories, gmv_reports, order_ledger, settlements, commissions, ads]
    metrics: [gmv, net_revenue, order_count, units_sold, buyers, average_order_value, refund_amount, refund_count, refund_rate,
      session_count, viewers, hours_streamed, conversion_rate, reported_gmv, order_amount, settled_amount, platform_fees,
      commission_amount, commission_rate, ad_spend, return_on_ad_spend]
    rows: {live_sessions: "channel = :channel"}
    columns: {customers.email: hide, customers.nickname: mask}

users:
  east_manager: {role: regional_manager, attributes: {region: East}}
  douyin_manager: {role: channel_manager, attributes: {channel: Douyin}}
